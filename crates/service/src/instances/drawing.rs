//! An instance's graph, without coordinates: from a registration, from Flink's plans, or from its logs.

use std::collections::{BTreeMap, BTreeSet};

use logvane_flink::{Plan, Vertex, operators_in_name};
use logvane_model::{BUILD_NODE, Edge, Graph, GraphOrigin, Node, Place};
use logvane_parse::Secrets;
use logvane_store::Directory;

use crate::facts::RunGraph;

/// The `where` nodes that have logged, each with the chains on whose threads it did.
pub type WhereNodes = BTreeMap<String, BTreeSet<String>>;

pub fn registered(RunGraph { nodes, edges, .. }: RunGraph, logged: &WhereNodes) -> Graph {
    let known: BTreeSet<_> = nodes.iter().map(|node| node.id.clone()).collect();
    let others = in_natural_order(logged).filter(|id| !known.contains(*id)).map(|id| where_node(id, None));
    let nodes = nodes.into_iter().map(|node| Node {
        name: node.name.unwrap_or(node.id.clone()),
        id: node.id,
        ..Node::default()
    });
    Graph {
        origin: GraphOrigin::Registered,
        nodes: nodes.chain(others).collect(),
        edges: edges
            .into_iter()
            .map(|edge| Edge { from: edge.from, to: edge.to, ..Edge::default() })
            .collect(),
        ..Graph::default()
    }
}

/// The chains that a job's lines name, for a job whose plan is not known.
pub fn plan_from_logs<'a>(
    directories: impl Iterator<Item = &'a Directory> + Clone,
    secrets: Secrets,
) -> Plan {
    let names: BTreeMap<_, _> = directories.clone().flat_map(|directory| &directory.vertex_names).collect();
    let places = BTreeSet::from_iter(directories.flat_map(|directory| &directory.places));
    let mut chains = BTreeMap::new();
    for place in places {
        match place {
            Place::Vertex { id, .. } => chains.insert(id, names.get(id).copied().unwrap_or(id)),
            Place::Task(name) if !chains.values().any(|known| *known == name) => chains.insert(name, name),
            _ => None,
        };
    }
    let vertex = |(id, name): (&String, &String)| Vertex {
        id: secrets.treat(id).into(),
        name: secrets.treat(name).into(),
        operators: operators_in_name(&secrets.treat(name)),
        ..Vertex::default()
    };
    let mut vertices: Vec<_> = chains.into_iter().map(vertex).collect();
    vertices.sort_by_cached_key(|vertex| (!vertex.name.starts_with("Source"), vertex.name.clone()));
    Plan { vertices }
}

/// Shows `where` nodes in place of Flink's operators, each in the one chain whose thread it logged
/// on, or beside the chains if that is not clear.
pub fn add_where_nodes(graph: &mut Graph, logged: &WhereNodes) {
    let chain_of = |id: &String| {
        let mut chains = graph.chains.iter().filter(|chain| logged[id].contains(&chain.name));
        chains
            .next()
            .filter(|_| logged[id].len() == 1 && chains.next().is_none())
            .map(|chain| chain.id.clone())
    };
    let nodes: Vec<_> = in_natural_order(logged).map(|id| where_node(id, chain_of(id))).collect();
    let is_replaced = |operator: &mut Node| nodes.iter().any(|node| node.chain == operator.chain);
    let replaced: BTreeSet<_> = graph.nodes.extract_if(.., is_replaced).map(|operator| operator.id).collect();
    graph.edges.retain(|edge| !replaced.contains(&edge.from));
    graph.nodes.extend(nodes);
}

fn where_node(id: &str, chain: Option<String>) -> Node {
    Node { id: id.into(), name: id.into(), chain, ..Node::default() }
}

/// Node 2 comes before node 10.
fn in_natural_order(logged: &WhereNodes) -> impl Iterator<Item = &String> {
    let mut ids: Vec<_> = logged.keys().filter(|id| *id != BUILD_NODE).collect();
    ids.sort_by_key(|id| id.parse::<u64>().unwrap_or(u64::MAX));
    ids.into_iter()
}
