//! The live tail's websocket protocol.
//!
//! The client sends one [`TailRequest`] as JSON text, then only reads [`TailMessage`]s and answers pings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, LogFilter, LogPage, Notice, Record, SourceId, Time};

/// For each source, the first position that the client has not been offered yet.
/// Time can step backwards within a source, so a tail resumes from these and never from a time.
/// Some keys stand for no source, and carry the rest of the tail's state.
pub type Marks = BTreeMap<SourceId, u64>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct TailRequest {
    pub filter: LogFilter,
    /// How many of the newest stored records to send first. Not used with `resume`.
    pub backlog: usize,
    /// Every `marks` received so far, later values over earlier ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<BTreeMap<String, u64>>))]
    pub resume: Option<Marks>,
    /// For a screen, which cannot show a flood: ten messages a second at most, each with no more
    /// than this many of the newest records.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub most: Option<usize>,
    /// As for a page: how long the backlog may take, and whether to give `highlights`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patience_ms: Option<u32>,
    pub highlight: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TailMessage {
    /// The first message of a tail that does not resume: the backlog, newest first.
    History {
        page: LogPage,
        #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, u64>))]
        marks: Marks,
    },
    /// Records that come after everything sent before, oldest first. A late one can be older than
    /// those already shown, and one that has grown comes again under its id. With none, this is a heartbeat.
    Records {
        records: Vec<Record>,
        /// The marks that moved.
        #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<String, u64>))]
        marks: Marks,
        /// Set when the client fell too far behind: matching records up to this time were left
        /// out of the tail. They are in history.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        skipped_until: Option<Time>,
        /// How many were left out, except of a Flume table.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        skipped: Option<u64>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        notices: Vec<Notice>,
    },
    /// The last message. Connecting again can help only if its kind is `unavailable`.
    Failed { error: Error },
}
