//! What goes wrong in a job that runs: its exceptions by cause, and its chains' health.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Failure, LogFilter, Notice, Time};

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
    /// Reading the Flume table stopped at its limit, so the counts are lower bounds.
    pub at_least: bool,
    /// Exceptions that are in no problem, because there were too many kinds.
    #[serde(default)]
    pub unlisted: u64,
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
