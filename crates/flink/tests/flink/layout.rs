use std::collections::HashMap;

use logvane_flink::lay_out;
use logvane_model::{Chain, Edge, Graph, Node, Point, Rect, limits};

use crate::{captured, plan_of};

/// Rounding that no eye can see.
const SLACK: f32 = 0.1;

fn node(id: impl ToString, chain: Option<&str>) -> Node {
    Node { id: id.to_string(), name: id.to_string(), chain: chain.map(Into::into), ..Node::default() }
}

fn edge(from: impl ToString, to: impl ToString) -> Edge {
    Edge { from: from.to_string(), to: to.to_string(), label: Some("hash".into()), ..Edge::default() }
}

fn free_nodes(count: usize, edges: impl Iterator<Item = Edge>) -> Graph {
    Graph { nodes: (0..count).map(|id| node(id, None)).collect(), edges: edges.collect(), ..Graph::default() }
}

/// Numbers below a bound, the same on every run.
fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    }
}

fn holds(frame: Rect, point: Point, slack: f32) -> bool {
    (frame.x - slack..=frame.x + frame.width + slack).contains(&point.x)
        && (frame.y - slack..=frame.y + frame.height + slack).contains(&point.y)
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

/// Lays the graph out, and checks what must hold for every graph.
fn checked(mut graph: Graph) -> Graph {
    lay_out(&mut graph);
    let whole = Rect { x: 0.0, y: 0.0, width: graph.width, height: graph.height };
    let chains = graph.chains.iter().map(|chain| (&chain.id, None, chain.frame));
    let boxes: Vec<_> =
        chains.chain(graph.nodes.iter().map(|n| (&n.id, n.chain.as_ref(), n.frame))).collect();
    let frames: HashMap<_, _> = boxes.iter().map(|(id, _, frame)| (*id, *frame)).collect();
    for (index, (id, chain, frame)) in boxes.iter().enumerate() {
        let around = chain.map_or(whole, |chain| frames[chain]);
        let far_corner = Point { x: frame.x + frame.width, y: frame.y + frame.height };
        assert!(frame.width > 0.0 && frame.x > around.x && frame.y > around.y, "{id}");
        assert!(holds(around, far_corner, SLACK), "{id}");
        let mut siblings = boxes[..index].iter().filter(|(_, other_chain, _)| other_chain == chain);
        assert!(siblings.all(|(.., other)| !overlap(*frame, *other)), "{id}");
    }
    for edge in &graph.edges {
        for (end, point) in [(&edge.from, edge.points[0]), (&edge.to, edge.points[edge.points.len() - 1])] {
            assert!(holds(frames[end], point, SLACK) && !holds(frames[end], point, -SLACK), "{edge:?}");
        }
        assert!(edge.points.iter().chain(&edge.label_at).all(|point| holds(whole, *point, SLACK)));
        assert_eq!(edge.label_at.is_some(), edge.label.is_some());
    }
    graph
}

#[tokio::test]
async fn real_plans_run_left_to_right_and_stay_low() {
    for job in ["orders", "hard", "sql", "sql-long"] {
        let graph = checked(plan_of(captured(&format!("1.20/{job}"))).await.to_graph());
        assert!(graph.height <= 360.0, "{job}: {}", graph.height);
        assert!(graph.edges.iter().all(|edge| edge.points.is_sorted_by(|a, b| a.x <= b.x)), "{job}");
    }
}

#[tokio::test]
async fn an_edge_is_not_drawn_from_a_node_that_may_not_feed_it() {
    // The chain ends in `rejects: Writer`, a sink behind a side output, and `validate` feeds the next chain.
    let graph = checked(plan_of(captured("1.20/orders")).await.to_graph());
    let sink = graph.nodes.iter().find(|node| node.name == "rejects: Writer").unwrap();
    let onward = graph.edges.iter().find(|edge| Some(&edge.from) == sink.chain.as_ref()).unwrap();
    assert!(onward.points[0].y < sink.frame.y - 10.0, "{onward:?} {sink:?}");
}

#[tokio::test]
async fn no_edge_of_a_real_plan_runs_through_a_node() {
    for job in ["orders", "hard", "sql", "sql-long"] {
        let graph = checked(plan_of(captured(&format!("1.20/{job}"))).await.to_graph());
        for leg in graph.edges.iter().flat_map(|edge| edge.points.windows(2)) {
            for share in (0..=20).map(|step| step as f32 / 20.0) {
                let along = |from: f32, to: f32| from + (to - from) * share;
                let point = Point { x: along(leg[0].x, leg[1].x), y: along(leg[0].y, leg[1].y) };
                assert!(!graph.nodes.iter().any(|node| holds(node.frame, point, -SLACK)), "{job}: {leg:?}");
            }
        }
    }
}

#[test]
fn any_mix_of_chains_cycles_and_loops_is_laid_out_the_same_each_time() {
    for seed in 0..100 {
        let mut roll = dice(seed);
        let mut graph = Graph::default();
        let chains: Vec<_> = (0..roll(5)).map(|index| format!("chain {index}")).collect();
        let mut groups = vec![chains.clone()];
        graph.chains = chains.iter().map(|id| Chain { id: id.clone(), ..Chain::default() }).collect();
        for chain in chains.iter().map(|id| Some(id.as_str())).chain([None]) {
            let ids: Vec<_> =
                (0..roll(7)).map(|i| format!("{}.{i}{}", groups.len(), "x".repeat(roll(30)))).collect();
            graph.nodes.extend(ids.iter().map(|id| node(id, chain)));
            groups.push(ids);
        }
        for ids in groups.iter().filter(|ids| !ids.is_empty()) {
            graph.edges.extend((0..roll(9)).map(|_| edge(&ids[roll(ids.len())], &ids[roll(ids.len())])));
        }
        let graph = checked(graph);
        assert_eq!(checked(graph.clone()), graph);
    }
}

#[test]
fn double_edges_take_two_routes() {
    let graph = checked(free_nodes(2, [edge(0, 1), edge(0, 1), edge(1, 1), edge(1, 1)].into_iter()));
    assert!(graph.edges.chunks(2).all(|pair| pair[0].points != pair[1].points));
}

#[test]
fn loose_nodes_wrap_into_the_pane_but_stand_in_a_row_in_a_chain() {
    let graph = checked(free_nodes(50, [edge(0, 1)].into_iter()));
    assert!(graph.width <= 1430.0 && graph.height <= 350.0);

    let chains = vec![Chain { id: "c".into(), ..Chain::default() }];
    let graph =
        checked(Graph { chains, nodes: (0..20).map(|id| node(id, Some("c"))).collect(), ..Graph::default() });
    assert!(graph.nodes.is_sorted_by(|a, b| a.frame.x < b.frame.x && a.frame.y == b.frame.y));
}

#[test]
fn the_largest_graphs_are_laid_out() {
    let (count, mut roll) = (limits::GRAPH_NODES, dice(1));
    let line = checked(free_nodes(count, (1..count).map(|id| edge(id - 1, id))));
    assert!(line.nodes.is_sorted_by(|a, b| a.frame.x < b.frame.x));
    checked(free_nodes(count, (0..limits::GRAPH_EDGES).map(|_| edge(roll(count), roll(count)))));
}

#[test]
fn an_edge_with_an_unknown_end_gets_no_route() {
    let mut graph = free_nodes(1, [edge(0, "gone")].into_iter());
    lay_out(&mut graph);
    assert!(graph.edges[0].points.is_empty() && graph.width > 0.0);
}

#[test]
fn labels_are_cut_by_display_width() {
    let names = ["two\n lines", &"风控".repeat(10), "IncrementalGroupAggregateOfAll[12]"];
    let graph = checked(Graph { nodes: names.map(|name| node(name, None)).into(), ..Graph::default() });
    let labels: Vec<_> = graph.nodes.iter().map(|node| node.label.as_str()).collect();
    assert_eq!(labels, ["two lines", "风控风控风控风控风控风控…", "IncrementalGroupAggre…[12]"]);
}
