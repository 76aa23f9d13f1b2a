//! Reaching a node or a chain without finding it in the picture.

use leptos::prelude::*;
use logvane_model::{Chain, Graph, Node};

use super::Shown;
use crate::{
    address::Key, browser, frame::use_jump, navigation::use_navigation, text::use_lang, widgets::Choice,
};

#[derive(Clone, Copy)]
pub enum NodeOrChain<'a> {
    Chain(&'a Chain),
    Node(&'a Node),
}

impl<'a> NodeOrChain<'a> {
    /// Each chain before its nodes, and then the nodes that are in none.
    pub fn all(graph: &'a Graph) -> Vec<Self> {
        let nodes_in =
            |chain| graph.nodes.iter().filter(move |node| node.chain.as_ref() == chain).map(Self::Node);
        let mut all = Vec::new();
        for chain in &graph.chains {
            all.push(Self::Chain(chain));
            all.extend(nodes_in(Some(&chain.id)));
        }
        all.extend(nodes_in(None));
        all
    }

    pub fn id(self) -> &'a str {
        match self {
            Self::Chain(Chain { id, .. }) | Self::Node(Node { id, .. }) => id,
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Chain(Chain { name, .. }) | Self::Node(Node { name, .. }) => name,
        }
    }
}

/// Adds the graph's nodes and chains to what Ctrl+K finds.
pub(super) fn offer(shown: Shown) {
    let (t, navigation) = (use_lang(), use_navigation());
    use_jump().offer(Signal::derive(move || {
        let (graph, here) = (shown.graph.read(), navigation.address().with(Key::Tab, ""));
        let choice = |place: NodeOrChain<'_>, kind: &str| Choice {
            label: place.name().into(),
            detail: kind.into(),
            value: navigation.href(here.clone().with(Key::Node, place.id())),
        };
        let nodes = graph.nodes.iter().map(|node| choice(NodeOrChain::Node(node), t.node()));
        nodes.chain(graph.chains.iter().map(|chain| choice(NodeOrChain::Chain(chain), t.chain()))).collect()
    }));
}

pub(super) fn step_with_keys(shown: Shown) {
    let navigation = use_navigation();
    for (key, is_forward) in [("]", true), ("[", false)] {
        browser::on_shortcut(key, move || {
            let (graph, selection) = (shown.graph.get_untracked(), shown.selection.get_untracked());
            let mut places = NodeOrChain::all(&graph);
            if !is_forward {
                places.reverse();
            }
            let next =
                places.iter().position(|place| Some(place.id()) == selection.id()).map_or(0, |at| at + 1);
            navigation.set(Key::Node, places.get(next).map_or("", |place| place.id()));
        });
    }
}
