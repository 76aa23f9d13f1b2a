//! What the viewer asks for beyond pages: patterns, hits, values, highlights and comparisons.

use futures::TryStreamExt;
use logvane_model::{ErrorKind, Marks, Registration, TailMessage, TailRequest, Trend, query};
use serde_json::json;

use crate::*;

pub fn line(whereabouts: &str, second: u64, level: &str, message: &str) -> String {
    let time = 1_577_959_200_000 + second * 1000;
    format!("{whereabouts}.{time}.1 2020-01-02 10:00:00.000 [main] {level}  demo.Job{level} L:1 -{message}\n")
}

/// A word with no digit, for numbers below 676.
pub fn word(number: u32) -> String {
    String::from_iter([number / 26, number % 26].map(|at| char::from(b'a' + at as u8)))
}

pub fn searching(instance: &str, search: &str) -> LogFilter {
    LogFilter { instance: Some(instance.into()), q: Some(search.into()), ..LogFilter::default() }
}

/// Two runs of `shop`, whose nodes `read` and `pay` have other ids in each.
async fn two_runs() -> Setup {
    let setup = Setup::watching(&[]).await;
    let mut lines = Vec::new();
    for (run, [read, pay], seconds) in [("good", ["1", "2"], 600), ("bad", ["7", "8"], 100)] {
        let nodes = json!([{"id": read, "name": "read"}, {"id": pay, "name": "pay"}]);
        let registration: Registration =
            serde_json::from_value(json!({"pipeline": "shop", "nodes": nodes})).unwrap();
        setup.service.register(ME, run, registration).await.unwrap();
        let (read, pay) = (format!("{run}.{read}"), format!("{run}.{pay}"));
        for at in 0..seconds {
            let way = ["card", "cash", "cheque"][at as usize % 3];
            lines.push(line(&read, at, "INFO", &format!("read order A-{at:04}")));
            lines.extend(
                (at != 42).then(|| line(&pay, at, "INFO", &format!("order A-{at:04} is paid by {way}"))),
            );
            lines.extend(
                (run == "bad" || at % 50 == 0).then(|| line(&pay, at, "WARN", &format!("retry {at}"))),
            );
        }
        lines.push(match run {
            "good" => line(&pay, 5, "INFO", "cache is warm"),
            _ => line(
                &pay,
                5,
                "ERROR",
                "no bank\njava.io.IOException: refused\n\tat shop.Pay.call(Pay.java:9)",
            ),
        });
    }
    setup.import(&lines);
    setup
}

#[tokio::test(flavor = "multi_thread")]
async fn each_pattern_counts_what_its_search_finds() {
    let Setup { service, .. } = &two_runs().await;
    let list = service.patterns(ME, filter("good", "pay")).await.unwrap();
    let counts: Vec<_> = list.patterns.iter().map(|it| (it.text.as_str(), it.levels.total())).collect();
    assert_eq!(counts, [("order <#> is paid by <*>", 599), ("retry <#>", 12), ("cache is warm", 1)]);
    assert_eq!((list.total, list.unlisted, list.patterns[2].sparkline[0]), (612, 0, 1));
    for (text, count) in counts {
        assert_eq!(
            service.count(ME, searching("good", &query::pattern_term(text))).await.unwrap().count,
            count
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn past_the_limit_patterns_are_unlisted_and_not_lost() {
    let setup = Setup::watching(&[]).await;
    setup.import(&Vec::from_iter((0..600).map(|number| line("run.1", 0, "INFO", &word(number)))));
    let list = setup.service.patterns(ME, LogFilter::default()).await.unwrap();
    assert_eq!((list.patterns.len(), list.unlisted, list.total), (500, 100, 600));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_comparison_pairs_nodes_by_name_and_goes_by_rates() {
    let comparison = two_runs().await.service.compare(ME, "bad", "good").await.unwrap();
    let [pay, read] = &comparison.nodes[..] else { panic!("{comparison:?}") };
    let changes: Vec<_> = pay.changes.iter().map(|it| (it.trend, it.text.as_str(), it.counts)).collect();
    let expected = [
        (Trend::New, "IOException: refused", [1, 0]),
        (Trend::New, "no bank", [1, 0]),
        (Trend::More, "retry <#>", [100, 12]),
        (Trend::Gone, "cache is warm", [0, 1]),
    ];
    assert_eq!((changes, &pay.ids), (expected.into(), &["8", "2"].map(|id| Some(id.into()))));
    assert_eq!((read.name.as_deref(), read.lines, read.changes.len()), (Some("read"), [100, 600], 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn hits_say_where_an_order_went_and_where_it_stopped() {
    let Setup { service, .. } = &two_runs().await;
    let hits = async |search| {
        let hits = service.hits(ME, searching("good", search)).await.unwrap();
        (Vec::from_iter(hits.places.into_keys()).join(" "), hits.last.unwrap_or_default())
    };
    assert_eq!(hits("A-0041").await, ("1 2".into(), "2".into()));
    assert_eq!(hits("A-0042").await, ("1".into(), "1".into()));
    assert_eq!(hits("nothing").await, Default::default());
    assert_eq!(service.hits(ME, LogFilter::default()).await.unwrap_err().kind, ErrorKind::Invalid);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_node_reads_across_a_pipelines_instances() {
    let setup = two_runs().await;
    setup.import(&[line("other.read", 0, "INFO", "not of this pipeline")]);
    let of = |pipeline: &str, node: &str| LogFilter {
        pipeline: Some(pipeline.into()),
        node: Some(node.into()),
        ..LogFilter::default()
    };
    assert_eq!(setup.service.count(ME, of("shop", "read")).await.unwrap().count, 700);
    assert_eq!(setup.service.count(ME, of("shop", "")).await.unwrap().count, 1512);
    let pages: Vec<_> = setup.service.all_logs(ME.clone(), of("shop", "read")).try_collect().await.unwrap();
    assert_eq!(pages.iter().map(|page| page.records.len()).sum::<usize>(), 700);
    assert!(setup.service.count(ME, of("shops", "")).await.unwrap_err().message.contains("no pipeline"));
}

#[tokio::test(flavor = "multi_thread")]
async fn values_come_most_frequent_first() {
    let Setup { service, .. } = &two_runs().await;
    let values = async |field: &str, holding: &str| -> Result<String> {
        let values = service.values(ME, filter("bad", "pay"), field, holding).await?;
        Result::Ok(
            Vec::from_iter(values.into_iter().map(|it| format!("{} {}", it.value, it.count))).join(", "),
        )
    };
    assert_eq!(values("logger", "").await.unwrap(), "demo.JobWARN 100, demo.JobINFO 99, demo.JobERROR 1");
    assert_eq!(values("level", "Err").await.unwrap(), "ERROR 1");
    assert_eq!(values("exception", "").await.unwrap(), "java.io.IOException 1");
    assert_eq!(values("subtask", "").await.unwrap(), "0 200");
    assert_eq!(values("colour", "").await.unwrap_err().kind, ErrorKind::Invalid);
}

#[tokio::test(flavor = "multi_thread")]
async fn highlights_mark_what_was_asked_for_and_nothing_that_was_ruled_out() {
    let setup = Setup::watching(&[]).await;
    setup.import(&[line("run.1", 0, "INFO", "订单 Timeout after 30 ms, time to go")]);
    let highlights = async |highlight| {
        let filter = searching("run", r"time timeout /\d+ ms/ -(go never)");
        setup
            .service
            .logs(ME, filter, PageRequest { highlight, ..PageRequest::default() })
            .await
            .unwrap()
            .records
            .remove(0)
            .highlights
    };
    assert_eq!(
        (highlights(true).await, highlights(false).await),
        (vec![[7, 14], [21, 26], [28, 32]], vec![])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tail_for_a_screen_counts_what_it_leaves_out() {
    let Setup { service, .. } = &two_runs().await;
    let request = TailRequest {
        filter: filter("good", "read"),
        resume: Some(Marks::new()),
        most: Some(50),
        ..TailRequest::default()
    };
    let message = service.tail(ME, request).await.unwrap().next().await.unwrap();
    let TailMessage::Records { records, skipped, .. } = message else { panic!() };
    assert_eq!((records.len(), records[49].message.as_str(), skipped), (50, "read order A-0599", Some(550)));
}
