//! How one instance differs from another: in its setup, and in its log, node by node.
//!
//! Each pair holds the instance that was asked about, and then the one that it is compared with.

use serde::{Deserialize, Serialize};

use crate::{Instance, Level, Notice};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Comparison {
    pub instances: [Compared; 2],
    #[serde(default)]
    pub setup: SetupChanges,
    /// The gravest changes first. Nodes that say the same in both come last, with no changes.
    pub nodes: Vec<NodeChanges>,
    /// Counts stopped at a limit, so a change may be missed, and something rare may only seem new or gone.
    pub at_least: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

impl Comparison {
    /// Whether both instances have lines and all of them were counted, so that no change means none.
    pub fn is_conclusive(&self) -> bool {
        let is_gap =
            |notice: &Notice| matches!(notice, Notice::DamagedBlock { .. } | Notice::NothingToCompare { .. });
        !self.at_least && !self.notices.iter().any(is_gap)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Compared {
    pub instance: Instance,
    /// From its first line to its last, but for far outliers. Frequencies are counts over this time.
    pub span_ms: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NodeChanges {
    /// A node's or a chain's. Missing for the lines that are on neither, and for job construction.
    pub name: Option<String>,
    /// Its id in each instance that has it. Job construction is `0`.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Option<String>>))]
    pub ids: [Option<String>; 2],
    pub lines: [u64; 2],
    /// Selecting its id, or with none the whole instance, also gives the lines of parts that are compared apart.
    #[serde(default)]
    pub has_parts: [bool; 2],
    /// What is new or more frequent comes first, and then the gravest.
    pub changes: Vec<Change>,
    /// How many lesser changes are left out.
    pub unlisted: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Change {
    pub trend: Trend,
    /// Whether `text` is a problem's root cause, and not a pattern.
    pub is_problem: bool,
    pub text: String,
    /// That of a pattern's lines. For a problem, FATAL if it failed a task, and else ERROR.
    pub level: Option<Level>,
    pub counts: [u64; 2],
    /// Finds its lines. Missing for a problem that only Flink's history has.
    pub search: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    New,
    /// Much more frequent.
    More,
    Gone,
    Less,
}

/// What was deployed differently.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SetupChanges {
    /// In the order of their kinds.
    pub changes: Vec<SetupChange>,
    /// How many more there are.
    pub unlisted: usize,
    /// The configuration of both is known, so that no change in it means none.
    pub has_settings: bool,
    /// The same for their plans.
    pub has_plans: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SetupChange {
    pub kind: SetupKind,
    pub name: String,
    /// Missing in the instance that lacks it. Secrets are masked, so a changed one does not show.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Option<String>>))]
    pub values: [Option<String>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum SetupKind {
    /// Its value is what Flink says that it does, which may be empty.
    Operator,
    /// From one chain to the next. Its value is how records are shipped.
    Connection,
    /// Of a chain.
    Parallelism,
    /// A key of the cluster's, or one of the job's that starts with `job.` or `parameter.`.
    Setting,
}
