//! What the service keeps in the catalog: clusters, Flink's jobs, and what platforms register.

use logvane_flink::Plan;
use logvane_model::{JobState, RegisteredEdge, RegisteredNode, Time};
use logvane_store::{Fact, FactKey};
use serde::{Deserialize, Serialize};

/// A cluster that was added through the API.
#[derive(Serialize, Deserialize)]
pub struct AddedCluster {
    pub name: String,
    /// `None` once it is removed, since an HBase delete could hide a later put.
    pub url: Option<String>,
}

impl Fact for AddedCluster {
    const KIND: &'static str = "cluster";

    fn key(&self) -> FactKey {
        FactKey::of(&self.name)
    }
}

/// A job as Flink showed it. A final state has a row of its own, so a stale server cannot undo it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenJob {
    pub cluster: String,
    pub id: String,
    pub name: String,
    pub state: JobState,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub seen: Time,
}

pub fn job_key(cluster: &str, job: &str) -> FactKey {
    FactKey::of(&cluster).and(&job)
}

impl Fact for SeenJob {
    const KIND: &'static str = "job";
    const CACHED: bool = true;

    fn key(&self) -> FactKey {
        job_key(&self.cluster, &self.id).number(self.state.is_final().into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct JobPlan {
    pub cluster: String,
    pub job: String,
    pub plan: Plan,
}

impl Fact for JobPlan {
    const KIND: &'static str = "plan";

    fn key(&self) -> FactKey {
        job_key(&self.cluster, &self.job)
    }
}

/// One thing that is known about a run. Its jobs are the store's links.
#[derive(Serialize, Deserialize)]
pub struct RunFact {
    pub run: String,
    pub part: RunPart,
}

#[derive(Serialize, Deserialize)]
pub enum RunPart {
    Registered(Time),
    Pipeline(String),
    Cluster(String),
    /// It has a [`RunGraph`]. A `where` splits at its last dot, so the lines of node `1.5` of run
    /// `r` say that they are run `r.1`'s: these are such run ids.
    Graph {
        inner_runs: Vec<String>,
    },
}

impl Fact for RunFact {
    const KIND: &'static str = "run";
    const CACHED: bool = true;

    fn key(&self) -> FactKey {
        FactKey::of(&self.run).number(match self.part {
            RunPart::Registered(_) => 0,
            RunPart::Pipeline(_) => 1,
            RunPart::Cluster(_) => 2,
            RunPart::Graph { .. } => 3,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct RunGraph {
    pub run: String,
    pub nodes: Vec<RegisteredNode>,
    pub edges: Vec<RegisteredEdge>,
}

impl Fact for RunGraph {
    const KIND: &'static str = "graph";

    fn key(&self) -> FactKey {
        FactKey::of(&self.run)
    }
}
