//! Logvane's vocabulary: records, ids, graphs, requests and replies, and the search syntax.
//!
//! The browser, the server and the CLI all speak in these types. The crate does no I/O and depends
//! on no other Logvane crate, so it compiles to small WebAssembly.

mod access;
mod cluster;
mod compare;
mod debug;
mod deploy;
mod error;
mod failure;
mod graph;
mod instance;
pub mod limits;
mod logs;
mod pattern;
mod problem;
mod process;
pub mod query;
mod record;
mod setup;
mod stream;
mod tail;
mod text_form;
mod time;
mod timeline;

pub use access::{Identity, Role, Token, TokenRequest, is_dot_segment};
pub use cluster::{Cluster, ClusterAddress, HeldBack, Overview, StoreKind, StoreWarnings};
pub use compare::{Change, Compared, Comparison, NodeChanges, SetupChange, SetupChanges, SetupKind, Trend};
pub use debug::{Obstacle, Poll, PollReply, Switch, SwitchChange, SwitchRequest, SwitchRule, SwitchTarget};
pub use deploy::{
    Deploy, DeployFilter, DeployList, Evidence, Outcome, ReportedError, ReportedOutcome, Step, StepKind,
    StepState,
};
pub use error::{Error, ErrorKind, Reason, Result};
pub use failure::{Advice, Cause, Failure, Frame};
pub use graph::{BUILD_NODE, Chain, Edge, Graph, GraphOrigin, Node, Point, Rect};
pub use instance::{
    Instance, InstanceCounts, InstanceRow, InstanceView, JobState, Pipeline, PipelineFilter, PipelineList,
    RegisteredEdge, RegisteredNode, Registration,
};
pub use logs::{
    Bucket, Count, FieldValue, Histogram, Hits, LogFilter, LogPage, Notice, Order, PageRequest, Searched,
};
pub use pattern::{ANY_WORD, PATTERN_IDS_MARK, Pattern, PatternList, SPARKLINE_STEPS, VARIABLE};
pub use problem::{ChainHealth, Health, Problem, ProblemFilter, ProblemList, ProblemPlace};
pub use process::{FileOutcome, FlinkFile, FlinkProcess, Forgotten, Pull, PullState, SourceInfo, Stored};
pub use record::{Level, LevelCounts, Record, RecordId, SourceId, Stdio};
pub use setup::{ClusterCheck, JarCheck, NextStep, Platform, Recipe, RecipeFile, RecipeRequest, Route};
pub use stream::{Owner, Place, Stream};
pub use tail::{Marks, TailMessage, TailRequest};
pub use time::Time;
pub use timeline::{
    CheckpointTrouble, EarlierDeploy, FailedCheckpoint, GoodCheckpoint, Milestone, MilestoneKind, Rescaling,
    Restart, Timeline,
};
