//! Blocks, search and the catalog, written once over an ordered key-value [`Engine`].
//!
//! The engines are an embedded one and HBase; a Flume table can be read beside either. Calls block,
//! so async code runs them on its blocking pool. The crate depends on `logvane-model` and
//! `logvane-parse`. `docs/storage.md` describes the format and why it keeps each record once.

mod arrival;
mod batch;
mod block;
mod catalog;
pub mod engine;
mod error;
mod expire;
mod flume;
mod intake;
mod merge;
mod remove;
pub mod repair;
mod sealing;
mod search;
mod span;
mod store;
mod stretches;
mod writer;

pub use arrival::Arrival;
pub use batch::Batch;
pub use block::{BlockBuilder, Rows, StreamId};
pub use catalog::{
    Bookmark, Boundary, BoundaryKind, CarriedLine, CarriedText, Catalog, Directory, Fact, FactKey,
    FileCheckpoint, FileLabels, Framing, KnownOwner, Link, OpenRecord, Pin, Point, Progress, Source,
    SourceKind,
};
pub use engine::Engine;
pub use error::{Result, StoreError};
pub use flume::{FLUME_SOURCE, FlumeRows};
pub use intake::{Beginning, Contents, LeftOut};
pub use merge::MergeRules;
pub use search::{
    Cancel, DigestRules, Digested, Events, FailedTask, FailureLine, Found, Hit, Logged, LoggedEvent, Matcher,
    OwnerScope, Sample, Search, Series, Tally, Thrower, Thrown, Usage, Wave, WaveKey, Wordings,
};
pub use store::Store;
pub use writer::{Destination, Writer};
