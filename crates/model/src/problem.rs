//! What goes wrong in a job that runs: its exceptions by cause, its restarts, and its chains' health.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Failure, LogFilter, Notice, Record, SwitchChange, Time};

/// Give one of the two.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
#[serde(default)]
pub struct ProblemFilter {
    /// A run id or a Flink job id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    /// A pipeline's name, for its newest 20 instances together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pipeline: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ProblemList {
    /// Those that failed a task come first; then the most frequent.
    pub problems: Vec<Problem>,
    /// What every sparkline spans.
    pub from: Time,
    pub to: Time,
    /// Only the newest exceptions were read, so the counts are lower bounds.
    pub at_least: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

/// Exceptions with one root cause and the same frames of the user's code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    /// The same in every instance.
    pub id: String,
    /// The latest of them.
    pub failure: Failure,
    pub count: u64,
    /// How many of them failed a task or the job.
    pub failures: u64,
    pub first: Time,
    pub last: Time,
    /// Counts in equal steps of time.
    pub sparkline: Vec<u64>,
    /// Most first.
    pub places: Vec<ProblemPlace>,
    pub subtasks: Vec<u32>,
    /// The pipeline's three instances before this one did not have it. False where there are none.
    pub is_new: bool,
    /// The instances that had it, newest first.
    pub instances: Vec<String>,
    /// Selects its lines in the first of those. Missing where only Flink's history has it.
    pub lines: Option<LogFilter>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ProblemPlace {
    /// A node's or a chain's.
    pub id: String,
    pub name: String,
    pub count: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Timeline {
    /// Newest first. Restarts in a row with one cause are one entry, and so are all older ones with one cause
    /// once there are many entries.
    pub restarts: Vec<Restart>,
    pub failed_checkpoints: Vec<FailedCheckpoint>,
    pub switches: Vec<SwitchChange>,
    /// Restarts that are in no entry, because they had too many different causes.
    #[serde(default)]
    pub unlisted_restarts: usize,
    /// Older failed checkpoints and changes of a switch that are left out.
    #[serde(default)]
    pub unlisted_events: usize,
}

impl Timeline {
    /// Repeats included. A failure that ended the job is no restart.
    pub fn restart_count(&self) -> usize {
        let listed =
            self.restarts.iter().map(|restart| restart.repeat_count() + usize::from(!restart.is_final));
        self.unlisted_restarts + listed.sum::<usize>()
    }
}

/// A failure that stopped tasks, and what came of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Restart {
    pub time: Time,
    pub failure: Failure,
    /// The id of its [`Problem`].
    pub problem: String,
    /// The name of the chain that failed first. Missing for a failure of the whole job.
    pub chain: Option<String>,
    /// The id of the node that failed where the logs tell, else of that chain.
    pub node: Option<String>,
    pub subtask: Option<u32>,
    pub attempt: Option<u32>,
    /// The TaskManager whose loss was the cause.
    pub lost_task_manager: Option<String>,
    /// What that subtask, or that lost TaskManager, said last, oldest first. Only on the newest few.
    pub lines_before: Vec<Record>,
    /// Selects those lines and all before them.
    pub lines: Option<LogFilter>,
    /// The last checkpoint that completed before it.
    pub checkpoint: Option<GoodCheckpoint>,
    /// How long it was until every task ran again.
    pub recovery_ms: Option<i64>,
    /// The job ended with it.
    pub is_final: bool,
    /// Other tasks that failed or were cancelled in its wake.
    pub followers: u64,
    /// The times of the restarts before it that had the same cause and have no entry, newest first.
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

/// Asking for it is what makes Logvane poll it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Health {
    /// By the chain's id. Empty where no watched cluster has shown the job.
    pub chains: BTreeMap<String, ChainHealth>,
    /// When Flink gave these figures.
    pub seen: Option<Time>,
    /// Why they could not be renewed.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChainHealth {
    /// As Flink writes it, such as `RUNNING`.
    pub state: String,
    /// Records a second that it takes in or, for a source, sends on.
    pub records_per_second: Option<f64>,
    /// From 0 to 1, of its busiest subtask.
    pub busy: Option<f64>,
    /// From 0 to 1, of its worst subtask.
    pub back_pressure: Option<f64>,
    /// In the latest completed checkpoint.
    pub state_bytes: Option<u64>,
    /// The chain's page in Flink's own UI.
    pub flink_url: Option<String>,
}
