//! Gives a graph its coordinates: first inside each chain, then among chains and free nodes.

mod arrange;
mod drawing;
mod label;
mod layered;
mod routes;

use std::collections::HashMap;

use logvane_model::{Chain, Graph, Node, Rect};

use self::{
    arrange::{Loose, arrange},
    drawing::{Diagram, Drawing, Gaps, Link, Size},
};

/// Around the whole graph, so that borders and badges are not clipped.
const MARGIN: f32 = 12.0;
/// Rows leave room for the badges on a node's top edge.
const GAPS_IN_CHAIN: Gaps = Gaps { columns: 22.0, rows: 16.0 };
const GAPS_AMONG_CHAINS: Gaps = Gaps { columns: 36.0, rows: 20.0 };
/// The part of a chain's header that its parallelism and counts take.
const COUNTS_WIDTH: f32 = 96.0;

/// Fills in every frame, label and route, and the graph's size. The same graph gives the same result.
///
/// An edge that leaves a chain from one of its nodes is drawn from the chain. An edge with an unknown
/// end gets no route. It can take seconds for the largest graphs, so keep it off async threads.
pub fn lay_out(graph: &mut Graph) {
    for node in &mut graph.nodes {
        node.label = label::shorten(&node.name);
    }
    for chain in &mut graph.chains {
        chain.label = label::shorten(&chain.name);
    }
    let Levels { mut outer, inner, node_slots } = Levels::of(graph);
    let insides: Vec<_> = inner.iter().map(|inside| arrange(inside, Loose::Row)).collect();
    for ((size, chain), inside) in outer.sizes.iter_mut().zip(&graph.chains).zip(&insides) {
        *size = chain_size(chain, inside);
    }
    let mut whole = arrange(&outer, Loose::Grid);
    whole.shift(MARGIN, MARGIN);
    let margins = if outer.sizes.is_empty() { 0.0 } else { 2.0 * MARGIN };
    (graph.width, graph.height) = (whole.size.width + margins, whole.size.height + margins);

    let mut drawings = insides;
    for (index, (chain, inside)) in graph.chains.iter_mut().zip(&mut drawings).enumerate() {
        let Rect { x, y, width, .. } = whole.frames[&index];
        inside.shift(x + (width - inside.size.width) / 2.0, y + Chain::HEADER_HEIGHT);
        chain.frame = whole.frames[&index];
    }
    for (node, slot) in graph.nodes.iter_mut().zip(node_slots) {
        node.frame = slot.chain.map_or(&whole, |chain| &drawings[chain]).frames[&slot.index];
    }
    for edge in &mut graph.edges {
        (edge.points, edge.label_at) = (Vec::new(), None);
    }
    for route in drawings.into_iter().chain([whole]).flat_map(|drawing| drawing.routes) {
        let edge = &mut graph.edges[route.edge];
        edge.label_at = edge.label.as_ref().map(|_| route.middle);
        edge.points = route.points;
    }
}

/// Takes the nodes out of every chain. An edge that left from one of them leaves from its chain.
pub fn fold_chains(graph: &mut Graph) {
    let inside = graph.nodes.extract_if(.., |node| node.chain.is_some());
    let chain_of: HashMap<_, _> = inside.filter_map(|node| Some((node.id, node.chain?))).collect();
    graph.edges.retain_mut(|edge| {
        for end in [&mut edge.from, &mut edge.to] {
            *end = chain_of.get(end).unwrap_or(end).clone();
        }
        edge.from != edge.to
    });
}

fn chain_size(chain: &Chain, inside: &Drawing) -> Size {
    let content_width =
        if inside.frames.is_empty() { label::width(&chain.label) + COUNTS_WIDTH } else { inside.size.width };
    Size {
        width: (content_width + 2.0 * Chain::PADDING).max(Chain::MIN_WIDTH),
        height: Chain::HEADER_HEIGHT + inside.size.height + Chain::FOOTER_HEIGHT,
    }
}

/// A box in a chain's diagram, or in the outer one.
#[derive(Clone, Copy)]
struct Slot {
    chain: Option<usize>,
    index: usize,
}

impl Slot {
    /// The box of the outer diagram that it is, or is in.
    fn outer_index(self) -> usize {
        self.chain.unwrap_or(self.index)
    }
}

struct Levels {
    /// The chains, whose sizes are not known yet, and then the free nodes.
    outer: Diagram,
    /// One for each chain.
    inner: Vec<Diagram>,
    node_slots: Vec<Slot>,
}

impl Levels {
    fn of(graph: &Graph) -> Self {
        let mut outer = Diagram::new(GAPS_AMONG_CHAINS);
        outer.sizes.resize(graph.chains.len(), Size::default());
        let mut inner: Vec<_> = graph.chains.iter().map(|_| Diagram::new(GAPS_IN_CHAIN)).collect();
        let chains: HashMap<_, _> = graph.chains.iter().map(|chain| &chain.id).zip(0..).collect();
        let add_node = |node: &Node| {
            let chain = node.chain.as_ref().and_then(|id| chains.get(id)).copied();
            let sizes = &mut chain.map_or(&mut outer, |chain: usize| &mut inner[chain]).sizes;
            let width = (label::width(&node.label) + 2.0 * Node::PADDING).max(Node::MIN_WIDTH);
            sizes.push(Size { width, height: Node::HEIGHT });
            Slot { chain, index: sizes.len() - 1 }
        };
        let node_slots: Vec<_> = graph.nodes.iter().map(add_node).collect();

        let mut slots: HashMap<_, _> =
            graph.nodes.iter().map(|node| &node.id).zip(node_slots.clone()).collect();
        for (id, index) in chains {
            slots.entry(id).or_insert(Slot { chain: None, index });
        }
        for (edge, ends) in graph.edges.iter().enumerate() {
            let (Some(from), Some(to)) = (slots.get(&ends.from), slots.get(&ends.to)) else { continue };
            let label = ends.label.as_deref().map(label::edge_size).unwrap_or_default();
            if let Some(chain) = from.chain.filter(|chain| to.chain == Some(*chain)) {
                inner[chain].links.push(Link { edge, from: from.index, to: to.index, label, exit: None });
                continue;
            }
            let (from, to) = (from.outer_index(), to.outer_index());
            // Level with a chain's nodes, it would seem to come from the last of them, which may be a sink.
            let has_several_nodes = inner.get(from).is_some_and(|inside| inside.sizes.len() > 1);
            let exit = has_several_nodes.then_some(Chain::HEADER_HEIGHT / 2.0);
            outer.links.push(Link { edge, from, to, label, exit });
        }
        Self { outer, inner, node_slots }
    }
}
