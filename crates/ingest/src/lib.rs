//! Sources to sinks: Kafka and files into the store, and Kafka into the live tail.
//!
//! Reading blocks, so each reader has a thread of its own. The crate depends on `logvane-store`,
//! `logvane-parse` and `logvane-model`.

pub mod collect;
mod file;
mod kafka;
mod live;
mod partition;
mod posted;

pub use file::{FileError, Import, LogFile, ReadOptions, process_of, walk};
pub use kafka::{Expired, Kafka, KafkaSettings, KafkaVitals};
pub use live::{Chunk, Live, Recent};
pub use partition::{Message, Partition};
pub use posted::{Form, Numbering, Post, Round, Senders};
