//! An instance's story: its deploy, its outages, its checkpoints' troubles, and how it ended.

use serde::{Deserialize, Serialize};

use crate::{Failure, Instance, JobState, LogFilter, Notice, Record, SwitchChange, Time};

/// Each list has the newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Timeline {
    /// One for each outage. Outages in a row with one cause are one entry, and so are all older ones with
    /// one cause once there are many entries.
    pub restarts: Vec<Restart>,
    /// How often its tasks were started again. One outage can take several restarts.
    #[serde(default)]
    pub restart_count: usize,
    #[serde(default)]
    pub milestones: Vec<Milestone>,
    /// Checkpoints that failed in a row while the tasks ran.
    #[serde(default)]
    pub checkpoint_troubles: Vec<CheckpointTrouble>,
    pub failed_checkpoints: Vec<FailedCheckpoint>,
    pub switches: Vec<SwitchChange>,
    /// The pipeline's few deploys before this one.
    #[serde(default)]
    pub earlier: Vec<EarlierDeploy>,
    /// Outages that are in no entry, because they had too many different causes.
    #[serde(default)]
    pub unlisted_restarts: usize,
    /// Older milestones, troubles of checkpoints and changes of a switch that are left out.
    #[serde(default)]
    pub unlisted_events: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

/// An outage: from the first failure until every task ran again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Restart {
    pub time: Time,
    /// The first cause. It is empty for a JobManager's failover that no task reported.
    pub failure: Failure,
    /// The id of its [`crate::Problem`].
    pub problem: String,
    /// The headlines of other failures in it that did not just follow from the first.
    #[serde(default)]
    pub other_causes: Vec<String>,
    /// The name of the chain that failed first. Missing where the whole job did, or another process was lost.
    pub chain: Option<String>,
    /// The id of the node that failed where the logs tell, else of that chain.
    pub node: Option<String>,
    pub subtask: Option<u32>,
    pub attempt: Option<u32>,
    /// The TaskManager whose loss was the cause.
    pub lost_task_manager: Option<String>,
    /// The cause was the loss of the JobManager.
    #[serde(default)]
    pub lost_job_manager: bool,
    /// What that attempt, or that lost TaskManager, said last, oldest first. Only on the newest few.
    pub lines_before: Vec<Record>,
    /// Selects those lines and all before them.
    pub lines: Option<LogFilter>,
    /// The last checkpoint that completed before it.
    pub checkpoint: Option<GoodCheckpoint>,
    /// The id of the checkpoint that the tasks went on from.
    #[serde(default)]
    pub restored: Option<u64>,
    /// How often tasks were started again in it.
    #[serde(default)]
    pub tries: usize,
    /// How long it was until every task ran again.
    pub recovery_ms: Option<i64>,
    /// The job ended with it.
    pub is_final: bool,
    /// Other tasks that failed or were cancelled in its wake.
    pub followers: u64,
    /// The times of the outages before it that had the same cause and have no entry, newest first.
    pub repeats: Vec<Time>,
    /// How many more of those there were.
    #[serde(default)]
    pub unlisted_repeats: usize,
}

impl Restart {
    pub fn repeat_count(&self) -> usize {
        self.repeats.len() + self.unlisted_repeats
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Milestone {
    pub time: Time,
    pub what: MilestoneKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MilestoneKind {
    Submitted,
    /// It started from this savepoint, or from a checkpoint that was kept.
    Restored {
        checkpoint: u64,
        is_savepoint: bool,
        path: Option<String>,
    },
    /// Every task ran, for the first time.
    Running,
    /// Only Flink's REST API gives the path.
    Savepoint {
        path: Option<String>,
    },
    /// While it ran, or since the deploy before it.
    Rescaled(Vec<Rescaling>),
    Ended(JobState),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rescaling {
    /// Its name.
    pub chain: String,
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CheckpointTrouble {
    pub first: FailedCheckpoint,
    pub last: FailedCheckpoint,
    pub count: u64,
    /// The first that completed after them.
    pub recovered: Option<GoodCheckpoint>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EarlierDeploy {
    pub instance: Instance,
    pub restart_count: usize,
    /// The last few.
    pub milestones: Vec<Milestone>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GoodCheckpoint {
    pub id: u64,
    /// When it completed.
    pub time: Time,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FailedCheckpoint {
    pub id: u64,
    pub time: Time,
    pub reason: String,
}
