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
    /// `node` is an id or a name. `former_name` comes with a switch from another instance, where the
    /// same id may be another node's; if this one has no such node, the reader gets all of it.
    pub fn resolve(graph: &Graph, node: Option<&str>, former_name: Option<&str>) -> Self {
        let Some(node) = node else { return Self::Whole };
        if node == BUILD_NODE {
            return Self::Build;
        }
        let by_id = Self::only(graph, &|id, _| id == node);
        let called = |wanted: &str| Self::only(graph, &|_, name| name == wanted);
        let Some(former_name) = former_name else {
            // Lines can name a node that the graph lacks as yet, and the server explains a name that several have.
            let unknown = || Self::Node { id: node.into(), name: node.into() };
            return by_id.or_else(|| called(node)).unwrap_or_else(unknown);
        };
        let name_here = by_id.as_ref().and_then(Self::name);
        if name_here == Some(former_name) {
            return by_id.unwrap_or(Self::Whole);
        }
        // A node that no platform has named goes by its id, which is then all that can be matched.
        let is_unnamed = former_name == node || name_here == Some(node);
        called(former_name).or(by_id.filter(|_| is_unnamed)).unwrap_or(Self::Whole)
    }

    /// The one node whose id and name match or, if none does, the one chain.
    fn only(graph: &Graph, matches: &dyn Fn(&str, &str) -> bool) -> Option<Self> {
        let mut found = Vec::new();
        for node in graph.nodes.iter().filter(|it| matches(&it.id, &it.name)) {
            found.push(Self::Node { id: node.id.clone(), name: node.name.clone() });
        }
        if found.is_empty() {
            for chain in graph.chains.iter().filter(|it| matches(&it.id, &it.name)) {
                found.push(Self::Chain { id: chain.id.clone(), name: chain.name.clone() });
            }
        }
        found.pop().filter(|_| found.is_empty())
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
            nodes: vec![
                node("1", "parse"),
                node("10", "score"),
                node("2", "Map"),
                node("3", "Map"),
                node("4", "4"),
            ],
            chains: vec![chain],
            ..Graph::default()
        }
    }

    fn id(node: &str, former_name: Option<&str>) -> Option<String> {
        Selection::resolve(&graph(), Some(node), former_name).id().map(str::to_owned)
    }

    #[test]
    fn finds_a_node_by_id_and_else_by_its_own_name() {
        assert_eq!(id("1", None).as_deref(), Some("1"));
        assert_eq!(id("score", None).as_deref(), Some("10"));
        assert_eq!(id("Map", None).as_deref(), Some("Map"));
    }

    #[test]
    fn a_switch_follows_the_name_where_ids_are_shifted() {
        assert_eq!(id("1", Some("score")).as_deref(), Some("10"));
        assert_eq!(id("7", Some("score")).as_deref(), Some("10"));
        assert_eq!(id("x", Some("parse -> score")).as_deref(), Some("c"));
        assert_eq!(id("1", Some("gone")), None);
    }

    #[test]
    fn on_a_switch_the_id_decides_only_where_names_cannot() {
        assert_eq!(id("3", Some("Map")).as_deref(), Some("3"));
        assert_eq!(id("1", Some("Map")), None);
        assert_eq!(id("10", Some("10")).as_deref(), Some("10"));
        assert_eq!(id("4", Some("audit")).as_deref(), Some("4"));
    }

    #[test]
    fn a_missing_node_is_dropped_only_on_a_switch() {
        assert_eq!(Selection::resolve(&graph(), Some("7"), Some("gone")), Selection::Whole);
        assert_eq!(Selection::resolve(&graph(), Some("7"), None).id(), Some("7"));
        assert_eq!(Selection::resolve(&graph(), Some("0"), None), Selection::Build);
    }
}
