//! Attempts to deploy a job, and how each ended.

use serde::{Deserialize, Serialize};

use crate::{Failure, LogFilter, Time};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Deploy {
    /// Its instance's id, where it has an instance.
    pub id: String,
    pub has_instance: bool,
    pub pipeline: Option<String>,
    pub cluster: Option<String>,
    pub started: Option<Time>,
    pub outcome: Outcome,
    /// Always the four steps, in order.
    pub steps: Vec<Step>,
    /// In a list it has no `causes`. On a deploy that is still under way, the latest setback.
    pub failure: Option<Failure>,
    /// It failed, but what was logged does not say why. The caller's error can be reported to the API.
    pub cause_is_missing: bool,
    /// What the outcome rests on, if it is a failure.
    pub evidence: Option<Evidence>,
    /// Selects its construction log.
    pub log: Option<LogFilter>,
    /// That log is all that its process said at the time, so other deploys' lines can be in it.
    pub log_is_shared: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Nothing is known of this id yet.
    #[default]
    Awaited,
    UnderWay,
    /// Its tasks ran. What happened later is the instance's story.
    Succeeded,
    Failed,
    /// Its construction log ends with an exception and no job followed, but nothing says that it failed.
    LikelyFailed,
    /// It was cancelled before its tasks ran.
    Cancelled,
    /// Its job was accepted, but no watched cluster shows what became of it.
    Submitted,
    /// It began some time ago, and nothing says how it ended.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The construction log.
    Log,
    /// Whoever deployed it said so.
    Report,
    /// Flink's REST API.
    Flink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Step {
    pub kind: StepKind,
    pub state: StepState,
    /// When it began, if that is known.
    pub time: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Submitted,
    Building,
    Scheduling,
    Running,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    NotReached,
    /// The deploy is here, or was when it was last heard of.
    Current,
    Done,
    Failed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
#[serde(default)]
pub struct DeployFilter {
    /// Keeps deploys whose pipeline, cluster or id holds this text, in any case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub find: Option<String>,
    /// How many to return: 50 unless given, 1,000 at most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DeployList {
    /// Newest first.
    pub deploys: Vec<Deploy>,
    /// How many match in all.
    pub total: usize,
}

/// What the caller of a deploy knows of its outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum ReportedOutcome {
    Started,
    Submitted,
    Failed,
}

/// A stack trace as text, or Flink's error reply as it came.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum ReportedError {
    Text(String),
    Reply { errors: Vec<String> },
}
