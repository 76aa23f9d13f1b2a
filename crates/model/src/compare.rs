//! How one instance's log differs from another's, node by node.
//!
//! Each pair holds the instance that was asked about, and then the one that it is compared with.

use serde::{Deserialize, Serialize};

use crate::{Instance, Level, Notice};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Comparison {
    pub instances: [Compared; 2],
    /// The gravest changes first. Nodes that say the same in both come last, with no changes.
    pub nodes: Vec<NodeChanges>,
    /// Counts stopped at a limit, so something rare may only seem new or gone.
    pub at_least: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Compared {
    pub instance: Instance,
    /// From its first line to its last. Frequencies are counts over this time.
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
    /// The gravest first.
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
    /// The gravest that a pattern's lines have. For a problem, FATAL if it failed a task, and else ERROR.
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
