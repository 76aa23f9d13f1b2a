//! Log files and other sources: Flink's own, those that were read, and those that are forgotten.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{SourceId, Time};

/// A JobManager or a TaskManager, with the files that Flink offers for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FlinkProcess {
    /// `jobmanager`, or a TaskManager's id.
    pub id: String,
    /// Its log page in Flink's own UI.
    pub flink_url: String,
    /// Newest first.
    pub files: Vec<FlinkFile>,
    /// Why its files could not be listed.
    pub problem: Option<String>,
}

impl FlinkProcess {
    pub const JOB_MANAGER: &str = "jobmanager";
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FlinkFile {
    pub name: String,
    pub bytes: u64,
    pub modified: Option<Time>,
    /// The latest pull of this file.
    pub pull: Option<Pull>,
}

/// A log file on its way from Flink into the store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pull {
    pub bytes_read: u64,
    pub state: PullState,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "is", rename_all = "lowercase")]
pub enum PullState {
    Running,
    Done { outcome: FileOutcome },
    Failed { problem: String },
}

/// What reading one file added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FileOutcome {
    /// Missing for an empty file.
    pub source: Option<SourceId>,
    /// The process that its records are filed under.
    pub process: String,
    /// New records.
    pub records: u64,
    /// How many of them each layout read, by the layout's name.
    pub layouts: BTreeMap<String, u64>,
    /// New records that fit no layout.
    pub unparsed: u64,
    /// What the user should check, each with its remedy.
    pub warnings: Vec<String>,
}

/// What became of the records of a post.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Stored {
    /// Those that are durable, whether this post or an earlier one brought them.
    pub count: u64,
    /// Those that are older than the server keeps. They are not stored, and not in `count`.
    #[serde(skip_serializing_if = "is_zero")]
    pub expired: u64,
    /// Those of a batch that their process has also sent.
    #[serde(skip_serializing_if = "is_zero")]
    pub repeated: u64,
    /// Those of a file that was read again which had not been lost.
    #[serde(skip_serializing_if = "is_zero")]
    pub known: u64,
    /// What the sender should check, each with its remedy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A source that has records in the store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SourceInfo {
    pub id: SourceId,
    /// A file's path when it was first read, or a Kafka topic and partition.
    pub name: String,
    pub first_seen: Time,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Forgotten {
    /// How many records were removed, or would be in a dry run.
    pub records: u64,
}
