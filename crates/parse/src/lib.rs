//! Bytes to log events: layouts, JSON, container wrappers and multi-line records.
//!
//! A [`Parser`] reads one whole record with [`Parser::parse`], and a file's text with
//! [`Parser::split`]. `docs/layouts.md` has the rules.
//!
//! The crate does no I/O, apart from looking up time zones, and depends only on `logvane-model`.

mod attribution;
mod clean;
mod container;
mod continuation;
mod envelope;
mod event;
mod failure;
mod header;
mod jar;
mod json;
mod launch;
mod layouts;
mod lifecycle;
mod oversize;
mod parser;
mod pattern;
pub mod secrets;
mod settings;
mod split;
mod stack;
mod time;
mod typeset;
pub mod wording;

pub use attribution::job_named_in;
pub use container::{Unwrapper, Wrapper};
pub use envelope::Envelopes;
pub use event::{Claim, Event, Origin, Site};
pub use failure::{
    Blame, Signature, failure_in, follows_from_a_stop, has_exception, shortened_trace, signature_of,
};
pub use jar::{JAR_LAYOUT, JarRecord};
pub use launch::LaunchStep;
pub use lifecycle::{Lifecycle, RUNTIME_LOGGERS, TaskChange, TaskStep, Witness, lost_task_manager};
pub use parser::{Parser, cut_to};
pub use secrets::Secrets;
pub use settings::{Settings, SettingsError};
pub use split::{Consumed, Span};
pub use stack::{Trace, exception_classes, has_stack};
