//! Asking for records, counts and histograms, and the replies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{LevelCounts, Record, RecordId, Time};

/// Which records are meant. Every part that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema, utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
#[serde(default)]
pub struct LogFilter {
    /// A search, such as `timeout level:>=warn`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub q: Option<String>,
    /// A run id or a Flink job id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    /// A pipeline's name, for all of its instances together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pipeline: Option<String>,
    /// A node's or a chain's id or name; `0` is job construction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// A process: the Kafka key, or a file's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    /// The lowest level to show, such as `warn`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// Counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subtask: Option<u32>,
    /// From this time on: RFC 3339, or a time ago such as `15m`. A time with no zone is UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// Up to but not including this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
#[serde(default)]
pub struct PageRequest {
    /// The most records to return: 200 unless given, 10,000 at most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    #[cfg_attr(feature = "openapi", param(inline, required = false))]
    pub order: Order,
    /// The `next` of the page before, or any record's id. The page starts just past it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", param(value_type = Option<String>))]
    pub cursor: Option<RecordId>,
    /// After about this many milliseconds the page ends with what was found, and says how far it `searched`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patience_ms: Option<u32>,
    /// Give each record its `highlights`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "openapi", param(required = false))]
    pub highlight: bool,
}

impl PageRequest {
    pub const DEFAULT_LIMIT: usize = 200;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// Newest first.
    #[default]
    Desc,
    /// Oldest first.
    Asc,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LogPage {
    /// In the order that was asked for.
    pub records: Vec<Record>,
    /// The cursor of the following page; null on the last one.
    pub next: Option<RecordId>,
    /// Set where the page ran out of patience. It can then be short or empty, and `next` goes on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub searched: Option<Searched>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Searched {
    pub to: Time,
    /// Of the time that the selected records span. Missing for a Flume table.
    pub percent: Option<u8>,
}

/// Something that the reader must know to judge an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice {
    #[error(
        "a block of {records} records from {from} to {to} is damaged and was left out; run `logvane repair`"
    )]
    DamagedBlock { records: u64, from: Time, to: Time },
    #[error("no line names this operator, so these are the lines of its chain, {chain}")]
    ChainLines { chain: String },
    #[error("several clusters ran job {job}; lines that name no cluster are under that bare id")]
    SharedJobId { job: String },
    #[error("{instance} has no lines, so all that the other says seems to differ")]
    NothingToCompare { instance: String },
    #[error(
        "the time span leaves out what is dated far from the rest: {records} of the records, {from} to {to}"
    )]
    Outliers { records: u64, from: Time, to: Time },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Count {
    pub count: u64,
    /// The count stopped at a limit of the Flume table, so there are more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_least: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Histogram {
    /// The width of every bucket.
    pub step_ms: i64,
    /// Oldest first, empty ones included.
    pub buckets: Vec<Bucket>,
    /// The count stopped at a limit of the Flume table, so there are more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_least: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Bucket {
    /// Where the bucket starts.
    pub time: Time,
    pub count: u64,
    pub levels: LevelCounts,
}

/// Where in an instance's graph the matching records are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Hits {
    pub total: u64,
    /// By the id of each node and chain that has any. A chain's count includes those of its nodes.
    pub places: BTreeMap<String, u64>,
    /// The node, or else the chain, of the newest one. Within a millisecond the graph's direction decides,
    /// and it is missing if nothing does.
    pub last: Option<String>,
    /// The counts stopped at a limit of the Flume table, so there are more.
    pub at_least: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

/// A value that a field of the search language has, and in how many of the records that were read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FieldValue {
    pub value: String,
    pub count: u64,
}
