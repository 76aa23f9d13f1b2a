//! Where a record says that it belongs. It is matched to an instance and a node only when read.
//!
//! `S` is `&str` while parsing and `String` elsewhere. The order of variants and fields is stored.

use serde::{Deserialize, Serialize};

/// Records that are stored together: one owner's, from one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stream<S = String> {
    pub owner: Owner<S>,
    pub place: Place<S>,
}

/// The first of these that a record names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Owner<S = String> {
    Run(S),
    Job {
        id: S,
        cluster: Option<S>,
    },
    /// An execution graph, which is all that Flink's stock layout gives.
    Graph(S),
    Process(S),
}

/// The first of these that a record names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Place<S = String> {
    /// The node of a `where` key.
    Node(S),
    /// A chain by its vertex id, and an operator by its pre-order position in that chain.
    Vertex { id: S, operator: Option<u32> },
    /// A chain by its name.
    Task(S),
    #[default]
    Nowhere,
}

impl<'a> Stream<&'a str> {
    /// The stream of a `where` key, `<run>.<node>`. A run id may hold dots.
    pub fn from_where(key: &'a str) -> Option<Self> {
        let (run, node) = key.rsplit_once('.')?;
        (!run.is_empty() && !node.is_empty())
            .then_some(Self { owner: Owner::Run(run), place: Place::Node(node) })
    }

    pub fn into_owned(self) -> Stream {
        Stream { owner: self.owner.into_owned(), place: self.place.into_owned() }
    }
}

impl Owner<&str> {
    pub fn into_owned(self) -> Owner {
        match self {
            Self::Run(id) => Owner::Run(id.into()),
            Self::Job { id, cluster } => Owner::Job { id: id.into(), cluster: cluster.map(Into::into) },
            Self::Graph(id) => Owner::Graph(id.into()),
            Self::Process(name) => Owner::Process(name.into()),
        }
    }
}

impl Place<&str> {
    pub fn into_owned(self) -> Place {
        match self {
            Self::Node(id) => Place::Node(id.into()),
            Self::Vertex { id, operator } => Place::Vertex { id: id.into(), operator },
            Self::Task(name) => Place::Task(name.into()),
            Self::Nowhere => Place::Nowhere,
        }
    }
}
