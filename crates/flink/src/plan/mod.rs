//! A job's plan, with each chain opened into its operators.

mod chain_name;
mod description;
mod naming;

use logvane_model::{Chain, Edge, Graph, GraphOrigin, Node};
use serde::{Deserialize, Serialize};

pub use chain_name::operators_in_name;

/// Stored as JSON, so that a graph outlives its cluster. Keep old field names readable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub vertices: Vec<Vertex>,
}

/// A chain of operators.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Vertex {
    pub id: String,
    pub name: String,
    /// Missing until an adaptive scheduler has decided it.
    pub parallelism: Option<u32>,
    /// In pre-order: each operator comes before those that it feeds.
    pub operators: Vec<Operator>,
    /// One vertex can appear twice.
    pub inputs: Vec<Input>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    /// A vertex's id.
    pub from: String,
    /// As Flink writes it, such as `HASH`.
    pub ship: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Operator {
    pub name: String,
    /// Missing where it only repeats the name.
    pub description: Option<String>,
    /// The index of the operator that feeds it; `None` for the head of the chain.
    pub parent: Option<usize>,
}

impl Plan {
    /// The graph, without coordinates: see [`lay_out`](crate::lay_out).
    pub fn to_graph(&self) -> Graph {
        let mut graph = Graph { origin: GraphOrigin::Flink, ..Graph::default() };
        for Vertex { id, name, parallelism, operators, inputs } in &self.vertices {
            let node_id = |index: usize| format!("{id}.{index}");
            let chain =
                Chain { id: id.clone(), name: name.clone(), parallelism: *parallelism, ..Chain::default() };
            graph.chains.push(chain);
            for (index, operator) in operators.iter().enumerate() {
                graph.nodes.push(Node {
                    id: node_id(index),
                    name: operator.name.clone(),
                    description: operator.description.clone(),
                    chain: Some(id.clone()),
                    ..Node::default()
                });
                let edge = |parent| Edge { from: node_id(parent), to: node_id(index), ..Edge::default() };
                graph.edges.extend(operator.parent.map(edge));
            }
            // A plan that still grows can name an input that it does not list yet.
            let listed =
                inputs.iter().filter(|input| self.vertices.iter().any(|other| other.id == input.from));
            graph.edges.extend(listed.map(|input| Edge {
                from: input.from.clone(),
                to: id.clone(),
                label: input.ship.as_deref().map(str::to_lowercase),
                ..Edge::default()
            }));
        }
        graph
    }
}

/// The description has the true shape of a chain, and the name has what users call its operators.
pub(crate) fn operators(chain_name: &str, description: &str) -> Vec<Operator> {
    let mut operators = description::operators_in(description);
    if operators.is_empty() {
        return operators_in_name(chain_name);
    }
    let names = naming::names_of(&operators, chain_name::without_index(chain_name));
    for (operator, name) in operators.iter_mut().zip(names.unwrap_or_default()) {
        if operator.name != name {
            operator.description = Some(std::mem::replace(&mut operator.name, name.into()));
        }
    }
    operators
}
