//! Logvane's vocabulary: records, ids, graphs, requests and replies, and the search syntax.
//!
//! The browser, the server and the CLI all speak in these types. The crate does no I/O and depends
//! on no other Logvane crate, so it compiles to small WebAssembly.

mod cluster;
mod error;
mod graph;
mod instance;
pub mod limits;
mod logs;
mod process;
pub mod query;
mod record;
mod stream;
mod tail;
mod text_form;
mod time;

pub use cluster::{Cluster, ClusterAddress, Overview, StoreKind};
pub use error::{Error, ErrorKind, Result};
pub use graph::{BUILD_NODE, Chain, Edge, Graph, GraphOrigin, Node, Point, Rect};
pub use instance::{
    Instance, InstanceCounts, InstanceRow, InstanceView, JobState, Pipeline, PipelineFilter, PipelineList,
    RegisteredEdge, RegisteredNode, Registration,
};
pub use logs::{Bucket, Count, Histogram, LogFilter, LogPage, Notice, Order, PageRequest};
pub use process::{FileOutcome, FlinkFile, FlinkProcess, Forgotten, Pull, PullState, SourceInfo};
pub use record::{Level, LevelCounts, Record, RecordId, SourceId, Stdio};
pub use stream::{Owner, Place, Stream};
pub use tail::{Marks, TailMessage, TailRequest};
pub use time::Time;
