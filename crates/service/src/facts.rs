//! What the service keeps in the catalog: clusters, Flink's jobs, and what platforms register.

use std::collections::BTreeMap;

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

/// One start of a job, as Flink showed it. A final state has a row of its own, so a stale server cannot undo it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenJob {
    pub cluster: String,
    pub id: String,
    pub name: String,
    pub state: JobState,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub seen: Time,
    /// Missing in the rows of version 0.1, which kept one start for each job id.
    pub opening: Option<Opening>,
    /// The time in its instance's id. Missing where that is the job id alone.
    pub id_time: Option<Time>,
    /// The run id in its parameters.
    pub run: Option<String>,
}

/// How a JobManager came to start a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Opening {
    Submitted,
    Recovered,
    /// It may be a recovery, and counts as one until Flink says what it has restored.
    Unclear,
}

pub fn job_key(cluster: &str, job: &str) -> FactKey {
    FactKey::of(&cluster).and(&job)
}

/// The rows of version 0.1 are those with no start.
pub fn start_key(cluster: &str, job: &str, started: Option<Time>) -> FactKey {
    let key = job_key(cluster, job);
    match started {
        Some(time) => key.number(time.millis() as u64),
        None => key,
    }
}

impl Fact for SeenJob {
    const KIND: &'static str = "job";
    const HAS_FLINKS_TEXT: bool = true;
    const CACHED: bool = true;

    fn key(&self) -> FactKey {
        start_key(&self.cluster, &self.id, self.started).number(self.state.is_final().into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct JobPlan {
    pub cluster: String,
    pub job: String,
    pub started: Option<Time>,
    pub plan: Plan,
}

impl Fact for JobPlan {
    const KIND: &'static str = "plan";
    const HAS_FLINKS_TEXT: bool = true;

    fn key(&self) -> FactKey {
        start_key(&self.cluster, &self.job, self.started)
    }
}

/// What one start of a job was configured with, but for what differs on every start.
#[derive(Serialize, Deserialize)]
pub struct JobSettings {
    pub cluster: String,
    pub job: String,
    pub started: Option<Time>,
    pub settings: BTreeMap<String, String>,
}

impl Fact for JobSettings {
    const KIND: &'static str = "settings";
    const HAS_FLINKS_TEXT: bool = true;

    fn key(&self) -> FactKey {
        start_key(&self.cluster, &self.job, self.started)
    }
}

/// The starts that a cluster listed when it last answered, which is kept to within a minute.
#[derive(Clone, Serialize, Deserialize)]
pub struct Roll {
    pub cluster: String,
    pub time: Time,
    /// When each job that had not ended started, by its id.
    pub jobs: BTreeMap<String, Option<Time>>,
}

impl Fact for Roll {
    const KIND: &'static str = "roll";
    const CACHED: bool = true;

    fn key(&self) -> FactKey {
        FactKey::of(&self.cluster)
    }
}

/// Something that happened to a job. Flink forgets these soon.
#[derive(Serialize, Deserialize)]
pub struct JobEvent {
    pub cluster: String,
    pub job: String,
    pub started: Option<Time>,
    pub what: Happening,
}

impl JobEvent {
    /// One with no time of its own counts from its job's start.
    pub fn time(&self) -> Time {
        match &self.what {
            Happening::Failed { incident, .. } => incident.time,
            Happening::Ran(time) => time.or(self.started).unwrap_or(Time::MIN),
            Happening::CheckpointFailed(checkpoint) => checkpoint.time,
            Happening::CheckpointCompleted(checkpoint) => checkpoint.time,
            Happening::Savepoint { time, .. }
            | Happening::Restored { time, .. }
            | Happening::Rescaled { time, .. }
            | Happening::Failover(time) => *time,
        }
    }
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
        let kind = match &self.what {
            Happening::Failed { .. } => 0,
            Happening::Ran(_) => 1,
            Happening::CheckpointFailed(_) => 2,
            Happening::CheckpointCompleted(_) => 3,
            Happening::Savepoint { .. } => 4,
            Happening::Restored { .. } => 5,
            Happening::Rescaled { .. } => 6,
            Happening::Failover(_) => 7,
        };
        let key = job_key(&self.cluster, &self.job).number(self.time().millis() as u64).number(kind);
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

pub fn storable_trace(text: &str) -> String {
    logvane_parse::shortened_trace(text, limits::TRACE_BYTES)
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
