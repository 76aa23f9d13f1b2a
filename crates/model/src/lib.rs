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

pub use access::*;
pub use cluster::*;
pub use compare::*;
pub use debug::*;
pub use deploy::{
    Deploy, DeployFilter, DeployList, Evidence, Outcome, ReportedError, ReportedOutcome, Step, StepKind,
    StepState,
};
pub use error::*;
pub use failure::{Advice, Cause, Failure, Frame};
pub use graph::*;
pub use instance::{
    Instance, InstanceCounts, InstanceRow, InstanceView, JobState, Pipeline, PipelineFilter, PipelineList,
    RegisteredEdge, RegisteredNode, Registration,
};
pub use logs::*;
pub use pattern::*;
pub use problem::*;
pub use process::*;
pub use record::{Level, LevelCounts, Record, RecordId, SourceId, Stdio};
pub use setup::{ClusterCheck, JarCheck, NextStep, Platform, Recipe, RecipeFile, RecipeRequest, Route};
pub use stream::{Owner, Place, Stream};
pub use tail::*;
pub use time::Time;
