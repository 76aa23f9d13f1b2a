//! The one kind of event that a job's logs and Flink's REST replies both become.

use std::sync::Arc;

use logvane_model::{GoodCheckpoint, JobState, RecordId, Rescaling, Time};
use logvane_parse::{Blame, TaskStep};
use logvane_store::{FailedTask, StreamId};

/// Logs and REST date one happening this closely, and tasks that fail together do.
pub const SAME_HAPPENING_MILLIS: i64 = 10_000;

#[derive(Clone, Debug)]
pub struct Event {
    pub time: Time,
    pub what: What,
}

#[derive(Clone, Debug)]
pub enum What {
    Submitted,
    /// Another JobManager took the job over.
    Failover,
    State(JobState),
    Failed(Box<Report>),
    /// So many tasks took a step.
    Tasks {
        step: TaskStep,
        attempt: Option<u32>,
        count: u32,
    },
    AllRunning,
    CheckpointCompleted(u64),
    CheckpointFailed {
        id: u64,
        reason: String,
    },
    /// The checkpoint with this id will be a savepoint.
    SavepointBegun(u64),
    Savepoint {
        path: String,
    },
    Restored {
        checkpoint: u64,
        is_savepoint: bool,
        path: Option<String>,
    },
    Rescaled(Rescaling),
    TaskManagerLost(String),
}

/// What one witness says about a failure.
#[derive(Clone, Debug)]
pub struct Report {
    pub by: Reporter,
    pub signature: u64,
    pub trace: TraceAt,
    /// Missing for a failure of the whole job.
    pub task: Option<FailedTask>,
    pub blame: Blame,
    /// How many other tasks failed with it, where only their number is known.
    pub concurrent: u64,
    /// The last one that completed before it.
    pub checkpoint: Option<GoodCheckpoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reporter {
    TaskManager,
    JobManager,
    /// Flink's history, as the cause of a restart.
    History,
    /// Flink's history, beside such a cause.
    HistoryAside,
}

/// Where a failure's whole text is.
#[derive(Clone, Debug)]
pub enum TraceAt {
    Line(StreamId, RecordId),
    Here(Arc<str>),
}
