//! The rows that lead from an owner, a process or a day to blocks, and the links between ids.
//! They are written before the blocks that they lead to.

use std::collections::{BTreeMap, BTreeSet};

use logvane_model::{Owner, Place, Time};
use logvane_parse::LaunchStep;
use serde::{Deserialize, Serialize};

use super::{Boundary, Fact, FactKey};

/// An owner that has records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownOwner {
    pub owner: Owner,
    /// The time of its first record. Version 0.1 may have written a later one's.
    pub since: Time,
}

impl Fact for KnownOwner {
    const KIND: &'static str = "owner";
    const CACHED: bool = true;

    fn key(&self) -> FactKey {
        FactKey::of(&self.owner)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DayOwner {
    pub day: u32,
    pub owner: Owner,
}

impl Fact for DayOwner {
    const KIND: &'static str = "day";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.day.into()).and(&self.owner)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProcessOwner {
    pub process: String,
    pub owner: Owner,
    /// Its lines were read from a file. A process that also sends them has a row for each route.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_file: bool,
}

impl Fact for ProcessOwner {
    const KIND: &'static str = "process";

    fn key(&self) -> FactKey {
        let key = FactKey::of(&self.process).and(&self.owner);
        if self.by_file { key.number(1) } else { key }
    }
}

/// One thing about an owner. One scan finds all of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct OwnerDetail {
    /// The owner's hash.
    pub owner: u64,
    pub detail: Detail,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Detail {
    Day(u32),
    Place(Place),
    Process(String),
    Layout(String),
    /// Some records came by another route than a file pulled from Flink.
    Delivered,
    VertexName {
        vertex: String,
        name: String,
    },
    /// A `where` node logged on the thread of this chain.
    NodeTask {
        node: String,
        task: String,
    },
}

impl Fact for OwnerDetail {
    const KIND: &'static str = "detail";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.owner).and(&self.detail)
    }
}

/// What the logs say about how ids belong together.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Link {
    RunJob {
        run: String,
        job: String,
    },
    GraphJob {
        graph: String,
        job: String,
    },
    JobName {
        job: String,
        name: String,
    },
    /// The jar knew run `run`, which a job's own `where` named, as `alias`.
    RunAlias {
        alias: String,
        run: String,
    },
    RunCluster {
        run: String,
        cluster: String,
    },
    /// A step of a deploy whose lines name no run.
    Launch {
        process: String,
        thread: String,
        time: Time,
        step: LaunchStep,
    },
    Boundary(Boundary),
}

impl Fact for Link {
    const KIND: &'static str = "link";
    const HAS_FLINKS_TEXT: bool = true;
    const CACHED: bool = true;

    fn key(&self) -> FactKey {
        FactKey::of(self)
    }
}

impl Link {
    /// The owner without whose records it has no meaning.
    pub(crate) fn owner(&self) -> Owner<&str> {
        match self {
            Self::RunJob { run, .. } | Self::RunAlias { run, .. } | Self::RunCluster { run, .. } => {
                Owner::Run(run)
            }
            Self::GraphJob { graph, .. } => Owner::Graph(graph),
            Self::JobName { job, .. } => Owner::Job { id: job, cluster: None },
            Self::Launch { process, .. } => Owner::Process(process),
            Self::Boundary(Boundary { job, cluster, .. }) => {
                Owner::Job { id: job, cluster: cluster.as_deref() }
            }
        }
    }

    pub(crate) fn starts_from(&self, owner: &Owner) -> bool {
        match (owner, self.owner()) {
            // The same job id on another cluster has its own.
            (_, own) if matches!(self, Self::Boundary(_)) => own.into_owned() == *owner,
            (Owner::Run(id), Owner::Run(own))
            | (Owner::Graph(id), Owner::Graph(own))
            | (Owner::Job { id, .. }, Owner::Job { id: own, .. })
            | (Owner::Process(id), Owner::Process(own)) => id == own,
            _ => false,
        }
    }
}

/// Everything that is known about one owner's records without opening any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directory {
    pub owner: Owner,
    pub days: BTreeSet<u32>,
    pub places: BTreeSet<Place>,
    pub processes: BTreeSet<String>,
    pub layouts: BTreeSet<String>,
    /// Some records came by another route than a file pulled from Flink.
    pub delivered: bool,
    pub vertex_names: BTreeMap<String, String>,
    /// For each `where` node, the chains on whose threads it logged.
    pub node_tasks: BTreeMap<String, BTreeSet<String>>,
    /// The places that have rows in the Flume table.
    pub(crate) flume_places: BTreeSet<Place>,
}

impl Directory {
    pub(crate) fn new(owner: Owner, details: impl IntoIterator<Item = Detail>) -> Self {
        let mut directory = Self {
            owner,
            days: BTreeSet::new(),
            places: BTreeSet::new(),
            processes: BTreeSet::new(),
            layouts: BTreeSet::new(),
            delivered: false,
            vertex_names: BTreeMap::new(),
            node_tasks: BTreeMap::new(),
            flume_places: BTreeSet::new(),
        };
        details.into_iter().for_each(|detail| directory.add(detail));
        directory
    }

    pub fn is_in_flume_table(&self) -> bool {
        !self.flume_places.is_empty()
    }

    pub(crate) fn add(&mut self, detail: Detail) {
        match detail {
            Detail::Day(day) => self.days.extend([day]),
            Detail::Place(place) => self.places.extend([place]),
            Detail::Process(process) => self.processes.extend([process]),
            Detail::Layout(layout) => self.layouts.extend([layout]),
            Detail::Delivered => self.delivered = true,
            Detail::VertexName { vertex, name } => self.vertex_names.extend([(vertex, name)]),
            Detail::NodeTask { node, task } => self.node_tasks.entry(node).or_default().extend([task]),
        }
    }
}
