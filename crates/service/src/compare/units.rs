//! Which part of one instance is compared with which part of the other.
//!
//! Ids differ between deployments, so parts are paired by name. A chain is compared node by node only
//! if both instances' lines name its nodes: one with the jar and one without share only the chain.

use std::collections::{BTreeSet, HashMap};

use logvane_model::BUILD_NODE;

use crate::instances::{Placement, Spot};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unit {
    Node(Name),
    Chain(Name),
    Build,
    /// Lines about the job as a whole.
    Unplaced,
}

/// A name, and how many namesakes come before it in the graph.
pub type Name = (String, usize);

/// One instance's names, by id.
struct Names {
    nodes: HashMap<String, Name>,
    chains: HashMap<String, Name>,
    /// The chains with lines, of which none names a node.
    coarse: BTreeSet<Name>,
}

pub struct Units([Names; 2]);

impl Units {
    pub fn of(placements: [&Placement; 2]) -> Self {
        Self(placements.map(Names::of))
    }

    pub fn at(&self, side: usize, spot: &Spot) -> Unit {
        let names = &self.0[side];
        let chain = spot.chain.as_ref().and_then(|id| names.chains.get(id));
        let is_coarse = chain.is_some_and(|chain| self.0.iter().any(|names| names.coarse.contains(chain)));
        match (spot.node.as_ref().and_then(|id| names.nodes.get(id)), chain) {
            _ if spot.node.as_deref() == Some(BUILD_NODE) => Unit::Build,
            (Some(node), _) if !is_coarse => Unit::Node(node.clone()),
            (_, Some(chain)) => Unit::Chain(chain.clone()),
            _ => Unit::Unplaced,
        }
    }

    /// Its id in each instance that has it.
    pub fn ids(&self, unit: &Unit) -> [Option<String>; 2] {
        let find = |ids: &HashMap<String, Name>, name: &Name| {
            ids.iter().find(|(_, known)| *known == name).map(|(id, _)| id.clone())
        };
        self.0.each_ref().map(|names| match unit {
            Unit::Node(name) => find(&names.nodes, name),
            Unit::Chain(name) => find(&names.chains, name),
            Unit::Build => Some(BUILD_NODE.into()),
            Unit::Unplaced => None,
        })
    }
}

impl Names {
    fn of(placement: &Placement) -> Self {
        let graph = placement.drawn_graph();
        let nodes = numbered(graph.nodes.iter().map(|node| (&node.id, &node.name)));
        let chains = numbered(placement.chains().iter().map(|chain| (&chain.id, &chain.name)));
        let spots: Vec<_> =
            placement.streams().filter_map(|it| placement.locate(&it.owner, &it.place)).collect();
        let chains_where = |has_node: bool| {
            let spots = spots.iter().filter(|spot| spot.node.is_some() == has_node);
            spots.filter_map(|spot| chains.get(spot.chain.as_ref()?).cloned()).collect::<BTreeSet<_>>()
        };
        // Where the jar names any node, a chain with only Flink's own lines just has quiet nodes.
        let coarse = if chains_where(true).is_empty() { chains_where(false) } else { BTreeSet::new() };
        Self { nodes, chains, coarse }
    }
}

fn numbered<'a>(parts: impl Iterator<Item = (&'a String, &'a String)>) -> HashMap<String, Name> {
    let mut seen = HashMap::<_, usize>::new();
    let number = |(id, name): (&String, &'a String)| {
        let before = *seen.entry(name).and_modify(|count| *count += 1).or_default();
        (id.clone(), (name.clone(), before))
    };
    parts.map(number).collect()
}
