//! Following one value across the graph.

use serde_json::json;

use crate::{viewing::*, *};

/// The run `run`, whose records go from `source` through `parse` to `sink`. `audit` stands apart.
async fn pipeline() -> Setup {
    let setup = Setup::watching(&[]).await;
    let nodes = ["sink", "parse", "source", "audit"].map(|id| json!({"id": id}));
    let edges = json!([{"from": "source", "to": "parse"}, {"from": "parse", "to": "sink"}]);
    let registration = serde_json::from_value(json!({"nodes": nodes, "edges": edges})).unwrap();
    setup.service.register(ME, "run", registration).await.unwrap();
    setup
}

async fn follow(setup: &Setup, search: &str) -> (u64, String) {
    let hits = setup.service.hits(ME, searching("run", search)).await.unwrap();
    (hits.total, hits.last.unwrap_or_default())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_followed_order_is_matched_whole() {
    let (setup, mut lines) = (pipeline().await, Vec::new());
    for order in 1000..13_000 {
        lines.push(line("run.source", order, "INFO", &format!("read id={order}, from the topic")));
        lines.push(line("run.parse", order, "INFO", &format!("订单{order}已解析")));
        lines.extend((order != 1234).then(|| line("run.sink", order, "INFO", &format!("wrote {order}."))));
    }
    // The same text again and again makes a template with no variable.
    let others =
        ["sent A-1234", "sent 1234-5", "took 1234.5 ms", "batch 12349", "batch 12349", "batch 12349"];
    lines.extend(others.map(|message| line("run.sink", 20_000, "INFO", message)));
    setup.import(&lines);
    assert_eq!(follow(&setup, "whole:1234").await, (2, "parse".into()));
    assert_eq!(follow(&setup, "whole:a-1234").await, (1, "sink".into()));
    assert_eq!(follow(&setup, "1234").await, (2 + 11 * 3 + 6, "sink".into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn within_a_millisecond_the_graph_decides_which_node_was_last() {
    let setup = pipeline().await;
    let said = |node: &str, message: &str| json!({"where": format!("run.{node}"), "message": message});
    post_as_jar(&setup.service, "tm-1", 0, &[said("source", "a1"), said("sink", "b2"), said("sink", "c3")])
        .await;
    post_as_jar(&setup.service, "tm-2", 0, &[said("sink", "a1"), said("source", "b2"), said("audit", "c3")])
        .await;
    assert_eq!(follow(&setup, "whole:a1").await, (2, "sink".into()));
    assert_eq!(follow(&setup, "whole:b2").await, (2, "sink".into()));
    assert_eq!(follow(&setup, "whole:c3").await, (2, String::new()), "nothing tells which came later");
}
