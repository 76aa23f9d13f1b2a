//! Which part of an instance the URL asks for.

use logvane_model::{BUILD_NODE, Graph};

use crate::panel::Origins;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    Whole,
    Build,
    Node { id: String, name: String },
    Chain { id: String, name: String },
}

impl Selection {
    /// `node` is an id or a name. `former_name` comes with a switch from another instance, where ids
    /// may differ; if this one has neither, the reader gets all of it.
    pub fn resolve(graph: &Graph, node: Option<&str>, former_name: Option<&str>) -> Self {
        let Some(node) = node else { return Self::Whole };
        if node == BUILD_NODE {
            return Self::Build;
        }
        let find = |matches: &dyn Fn(&str, &str) -> bool| {
            let nodes = graph.nodes.iter().filter(|it| matches(&it.id, &it.name));
            let chains = graph.chains.iter().filter(|it| matches(&it.id, &it.name));
            let nodes = nodes.map(|it| Self::Node { id: it.id.clone(), name: it.name.clone() });
            nodes.chain(chains.map(|it| Self::Chain { id: it.id.clone(), name: it.name.clone() })).next()
        };
        let found =
            find(&|id, _| id == node).or_else(|| find(&|_, name| name == former_name.unwrap_or(node)));
        found.unwrap_or_else(|| match former_name {
            Some(_) => Self::Whole,
            // Lines can name a node that the graph does not have yet.
            None => Self::Node { id: node.into(), name: node.into() },
        })
    }

    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Whole => None,
            Self::Build => Some(BUILD_NODE),
            Self::Node { id, .. } | Self::Chain { id, .. } => Some(id),
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Whole | Self::Build => None,
            Self::Node { name, .. } | Self::Chain { name, .. } => Some(name),
        }
    }

    /// The most subtasks that it can have, or 0 where the graph does not say.
    pub fn parallelism(&self, graph: &Graph) -> u32 {
        let chain = match self {
            Self::Node { id, .. } => {
                graph.nodes.iter().find(|it| it.id == *id).and_then(|it| it.chain.as_ref())
            }
            Self::Chain { id, .. } => Some(id),
            Self::Whole => None,
            Self::Build => return 0,
        };
        let chains = graph.chains.iter().filter(|it| chain.is_none_or(|id| it.id == *id));
        chains.filter_map(|it| it.parallelism).max().unwrap_or(0)
    }

    pub fn origins(&self, graph: &Graph) -> Origins {
        let names = graph.nodes.iter().map(|node| (node.id.clone(), node.name.clone())).collect();
        match self {
            Self::Whole => Origins::Places(names),
            Self::Chain { .. } => Origins::Nodes(names),
            Self::Build | Self::Node { .. } => Origins::Hidden,
        }
    }
}

#[cfg(test)]
mod tests {
    use logvane_model::{Chain, Node};

    use super::*;

    fn graph() -> Graph {
        let node = |id: &str, name: &str| Node { id: id.into(), name: name.into(), ..Node::default() };
        let chain = Chain { id: "c".into(), name: "parse -> score".into(), ..Chain::default() };
        Graph {
            nodes: vec![node("1", "parse"), node("10", "score")],
            chains: vec![chain],
            ..Graph::default()
        }
    }

    #[test]
    fn finds_a_node_by_id_and_else_by_name() {
        let id = |node, name| Selection::resolve(&graph(), Some(node), name).id().map(str::to_owned);
        assert_eq!(id("1", Some("score")).as_deref(), Some("1"));
        assert_eq!(id("7", Some("score")).as_deref(), Some("10"));
        assert_eq!(id("score", None).as_deref(), Some("10"));
        assert_eq!(id("x", Some("parse -> score")).as_deref(), Some("c"));
    }

    #[test]
    fn a_missing_node_is_dropped_only_on_a_switch() {
        assert_eq!(Selection::resolve(&graph(), Some("7"), Some("gone")), Selection::Whole);
        assert_eq!(Selection::resolve(&graph(), Some("7"), None).id(), Some("7"));
        assert_eq!(Selection::resolve(&graph(), Some("0"), None), Selection::Build);
    }
}
