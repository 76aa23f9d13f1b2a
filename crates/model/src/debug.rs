//! The debug switch: what users ask for, and what the jar is told.

use serde::{Deserialize, Serialize};

use crate::{Level, Time};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SwitchRequest {
    /// A run id or a Flink job id.
    pub instance: String,
    /// A node's or a chain's id or name. Without one, the whole instance.
    #[serde(default)]
    pub node: Option<String>,
    /// `debug` unless given, or `trace`.
    #[serde(default)]
    pub level: Option<String>,
    /// When it ends by itself, such as `30m`: 10 minutes unless given, a day at most.
    #[serde(default, rename = "for")]
    pub duration: Option<String>,
    /// Counted from 0.
    #[serde(default)]
    pub subtask: Option<u32>,
    /// Only loggers whose full name starts with this.
    #[serde(default)]
    pub logger: Option<String>,
    /// Also Flink's own loggers.
    #[serde(default)]
    pub flink: bool,
    /// The most extra lines a second in each process: 1,000 unless given.
    #[serde(default)]
    pub rate: Option<u32>,
}

/// A switch as the process that obeys it needs it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SwitchRule {
    /// New for every change.
    pub id: String,
    pub level: Level,
    /// Relative, so that clocks need not agree.
    pub remaining_ms: i64,
    pub rate: u32,
    pub flink: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subtask: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logger: Option<String>,
    /// It covers an event that any of these does.
    pub targets: Vec<SwitchTarget>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum SwitchTarget {
    /// The events of a job, of one of its chains, or of one operator by its position there.
    Job {
        job: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        vertex: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        operator: Option<u32>,
    },
    /// The events whose `where` names this run, and this node if one is given.
    Run {
        run: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        node: Option<String>,
    },
}

/// A switch that is on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Switch {
    pub instance: String,
    /// The id of its node or chain; missing for the whole instance.
    pub node: Option<String>,
    /// That node's or chain's name.
    pub name: Option<String>,
    pub by: String,
    pub since: Time,
    pub until: Time,
    #[serde(flatten)]
    pub rule: SwitchRule,
    /// How many TaskManagers have it in force.
    pub applied: usize,
    /// How many TaskManagers with the jar run the instance's tasks.
    pub needed: usize,
    /// Why it may not be working everywhere.
    pub obstacle: Option<Obstacle>,
}

impl Switch {
    /// It may let no line through, however many TaskManagers have it.
    pub fn is_in_doubt(&self) -> bool {
        use Obstacle::{Ended, UnheardLogger, UnheardSubtask};
        matches!(self.obstacle, Some(Ended | UnheardSubtask { .. } | UnheardLogger { .. }))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Obstacle {
    #[error(
        "no TaskManager of this cluster has Logvane's jar; install it, or have the job read the switches from the API"
    )]
    NoJar,
    #[error("no TaskManager is running this instance now; the switch applies as soon as one does")]
    NotRunning,
    #[error("waiting for {}", processes.join(", "))]
    Waiting { processes: Vec<String> },
    #[error("the jar on {process} cannot tell operators apart, so switch the whole chain: {problem}")]
    ChainsOnly { process: String, problem: String },
    #[error("the job has ended, so the switch does nothing")]
    Ended,
    #[error("no recent line there is from subtask {subtask}; check its number, counted from 0")]
    UnheardSubtask { subtask: u32 },
    #[error("no recent line there is from a logger whose full name starts with `{logger}`; check the name")]
    UnheardLogger { logger: String },
}

/// One turn of a switch, for the record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SwitchChange {
    pub time: Time,
    pub by: String,
    pub instance: String,
    pub node: Option<String>,
    pub name: Option<String>,
    /// Missing when it was switched off.
    pub level: Option<Level>,
    /// When it was set to end.
    pub until: Option<Time>,
}

/// What a process with the jar says each time that it asks for the switches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Poll {
    pub cluster: String,
    pub process: String,
    /// `taskmanager`, `jobmanager` or `client`.
    pub role: String,
    /// The jar's version.
    pub jar: String,
    /// The last reply's. While it is still current, the reply waits up to 10 seconds for a change.
    pub version: String,
    /// The jobs that have tasks there.
    pub jobs: Vec<String>,
    /// The ids of the switches in force there.
    pub applied: Vec<String>,
    /// Why the jar fell back from operators to chains.
    pub problem: Option<String>,
    /// Lines that it could not deliver since it started.
    pub dropped: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PollReply {
    pub version: String,
    pub switches: Vec<SwitchRule>,
}
