use logvane_flink::{Operator, Plan, operators_in_name};
use logvane_model::GraphOrigin;
use serde_json::json;

use crate::{captured, plan_of};

/// Each operator as `name`, or `parent>name`, joined by `|`.
fn outline(operators: &[Operator]) -> String {
    let parent = |operator: &Operator| operator.parent.map(|parent| format!("{parent}>")).unwrap_or_default();
    operators.iter().map(|operator| parent(operator) + &operator.name).collect::<Vec<_>>().join("|")
}

#[tokio::test]
async fn a_plan_becomes_chains_of_nodes() {
    let plan = plan_of(captured("1.20/orders")).await;
    assert_eq!(serde_json::from_str::<Plan>(&serde_json::to_string(&plan).unwrap()).unwrap(), plan);
    let graph = plan.to_graph();
    assert_eq!((graph.origin, graph.chains.len(), graph.nodes.len()), (GraphOrigin::Flink, 5, 13));
    let node = |name| graph.nodes.iter().find(|node| node.name == name).unwrap();
    let (window, sink) = (node("revenue-per-city"), node("Sink: report"));
    assert!(window.description.as_ref().unwrap().starts_with("Window(") && sink.description.is_none());
    assert_eq!(sink.id, format!("{}.1", sink.chain.as_ref().unwrap()));
    let edge_to = |id: &str| graph.edges.iter().find(|edge| edge.to == id).unwrap();
    assert_eq!((&edge_to(&sink.id).from, &edge_to(&sink.id).label), (&window.id, &None));
    assert_eq!(edge_to(window.chain.as_ref().unwrap()).label.as_deref(), Some("hash"));
}

#[tokio::test]
async fn real_names_alone_give_the_same_operators_as_their_plans() {
    for job in ["orders", "hard", "sql", "sql-long"] {
        for vertex in plan_of(captured(&format!("1.20/{job}"))).await.vertices {
            assert_eq!(outline(&operators_in_name(&vertex.name)), outline(&vertex.operators));
        }
    }
}

#[tokio::test]
async fn names_come_from_the_chains_name_where_it_fits_the_tree() {
    for (name, description, expected) in [
        ("A -> (B -> (C, D), E)", "a\n:- b\n:  :- c\n:  +- d\n+- e\n", "A|0>B|1>C|1>D|0>E"),
        ("A -> (B, C -> (D, E))", "a\n:- b\n+- c\n   :- d\n   +- e\n", "A|0>B|0>C|2>D|2>E"),
        ("x -> y -> win", "x -&gt; y\n+- Window(..)\n", "x -> y|0>win"),
        ("x -> y -> Sink: s", "Window(..)\n+- Sink: s\n", "x -> y|0>Sink: s"),
        ("win -> Map -> Map", "Window(..)\n+- Map\n   +- Map\n", "win|0>Map|1>Map"),
        ("a :( -> (b, c, (d))", "a :(\n:- b, c\n+- (d)\n", "a :(|0>b, c|0>(d)"),
        (
            "Join[3] [Source: a[1], Source: b[2]] -> C",
            "[3]:Join [[1]:a, [2]:b]\n+- c\n",
            "Join[3] [Source: a[1], Source: b[2]]|0>C",
        ),
        ("[vertex-2]A -> B", "two\nlines\n+- b\n", "A|0>B"),
        ("A -> (B, C -> D)", "a -&gt; (f(x, y) , c -&gt; d)", "A|0>B|0>C|2>D"),
        ("A -> B", "", "A|0>B"),
        ("only", "caf&eacute; &#92; &amp;lt;\n+- &lt;br/&gt;\n", "café \\ &lt;|0><br/>"),
        ("A -> B -> C", "a\n+- b\n", "a|0>b"),
    ] {
        let node = json!({"id": "v", "description": description.replace('\n', "<br/>")});
        let details = json!({"vertices": [{"id": "v", "name": name}], "plan": {"nodes": [node]}});
        assert_eq!(outline(&plan_of(details.to_string()).await.vertices[0].operators), expected);
    }
}

#[test]
fn odd_names_still_give_operators() {
    for (name, expected) in
        [("", ""), ("A -> (x) y -> B", "A|0>(x) y|1>B"), ("A -> (x)", "A|0>(x)"), ("A -> ", "A -> ")]
    {
        assert_eq!(outline(&operators_in_name(name)), expected);
    }
}

#[tokio::test]
async fn unfinished_plans_are_no_error() {
    for details in [json!({"vertices": [], "plan": {}}), json!({"plan": null})] {
        assert_eq!(plan_of(details.to_string()).await, Plan::default());
    }
    let node = json!({"id": "v", "parallelism": -1, "description": "Map<br/>", "inputs": [{"id": "later"}]});
    let graph = plan_of(json!({"plan": {"nodes": [node]}}).to_string()).await.to_graph();
    assert_eq!(
        (graph.chains[0].name.as_str(), graph.chains[0].parallelism, graph.edges.len()),
        ("Map", None, 0)
    );
}
