//! What the service keeps in the catalog: clusters, Flink's jobs, and what platforms register.

use logvane_flink::{Incident, Plan};
use logvane_model::{
    ClusterAddress, Evidence, FailedCheckpoint, GoodCheckpoint, JobState, RegisteredEdge, RegisteredNode,
    ReportedOutcome, Time, limits,
};
use logvane_store::{Fact, FactKey};
use serde::{Deserialize, Serialize};

/// A cluster that was added through the API.
#[derive(Serialize, Deserialize)]
pub struct AddedCluster {
    pub name: String,
    /// `None` once it is removed, since an HBase delete could hide a later put.
    pub address: Option<ClusterAddress>,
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
    const HAS_FLINKS_TEXT: bool = true;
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
    const HAS_FLINKS_TEXT: bool = true;

    fn key(&self) -> FactKey {
        job_key(&self.cluster, &self.job)
    }
}

/// Something that happened to a job. Flink forgets these soon.
#[derive(Serialize, Deserialize)]
pub struct JobEvent {
    pub cluster: String,
    pub job: String,
    pub what: Happening,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Happening {
    Failed {
        incident: Incident,
        checkpoint: Option<GoodCheckpoint>,
    },
    /// Its tasks ran, from this time if that is known.
    Ran(Option<Time>),
    CheckpointFailed(FailedCheckpoint),
    /// Only the first after failed ones.
    CheckpointCompleted(GoodCheckpoint),
    Savepoint {
        time: Time,
        path: String,
    },
    Restored {
        time: Time,
        checkpoint: u64,
        is_savepoint: bool,
        path: Option<String>,
    },
    Rescaled {
        time: Time,
        chain: String,
        from: u32,
        to: u32,
    },
    /// Another JobManager recovered the job.
    Failover(Time),
}

impl Fact for JobEvent {
    const KIND: &'static str = "event";
    const HAS_FLINKS_TEXT: bool = true;

    fn key(&self) -> FactKey {
        let (time, kind) = match &self.what {
            Happening::Failed { incident, .. } => (incident.time, 0),
            Happening::Ran(time) => (time.unwrap_or(Time::MIN), 1),
            Happening::CheckpointFailed(checkpoint) => (checkpoint.time, 2),
            Happening::CheckpointCompleted(checkpoint) => (checkpoint.time, 3),
            Happening::Savepoint { time, .. } => (*time, 4),
            Happening::Restored { time, .. } => (*time, 5),
            Happening::Rescaled { time, .. } => (*time, 6),
            Happening::Failover(time) => (*time, 7),
        };
        let key = job_key(&self.cluster, &self.job).number(time.millis() as u64).number(kind);
        match &self.what {
            Happening::Rescaled { chain, .. } => key.and(chain),
            _ => key,
        }
    }
}

/// Why a run's deploy failed, where that is not in its log.
#[derive(Serialize, Deserialize)]
pub struct RunError {
    pub run: String,
    pub text: String,
    pub evidence: Evidence,
}

impl Fact for RunError {
    const KIND: &'static str = "error";
    const HAS_FLINKS_TEXT: bool = true;

    fn key(&self) -> FactKey {
        FactKey::of(&self.run)
    }
}

/// A trace that is too long keeps its start and its end, where the deepest cause is.
pub fn storable_trace(text: &str) -> String {
    if text.len() <= limits::TRACE_BYTES {
        return text.into();
    }
    let half = limits::TRACE_BYTES / 2;
    let (start, end) =
        (&text[..text.floor_char_boundary(half)], &text[text.ceil_char_boundary(text.len() - half)..]);
    format!("{start}\n\t... {} bytes left out\n{end}", text.len() - start.len() - end.len())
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
    Reported(ReportedOutcome, Time),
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
    const HAS_FLINKS_TEXT: bool = true;

    fn key(&self) -> FactKey {
        FactKey::of(&self.run).number(match self.part {
            RunPart::Registered(_) => 0,
            RunPart::Pipeline(_) => 1,
            RunPart::Cluster(_) => 2,
            RunPart::Graph { .. } => 3,
            RunPart::Reported(ReportedOutcome::Started, _) => 4,
            RunPart::Reported(ReportedOutcome::Submitted, _) => 5,
            RunPart::Reported(ReportedOutcome::Failed, _) => 6,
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
    const HAS_FLINKS_TEXT: bool = true;

    fn key(&self) -> FactKey {
        FactKey::of(&self.run)
    }
}
