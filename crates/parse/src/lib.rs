//! Bytes to log events: layouts, JSON and multi-line records.
//!
//! The crate does no I/O and depends only on `logvane-model`.

mod event;

pub use event::{Claim, Event, Origin, Site};
