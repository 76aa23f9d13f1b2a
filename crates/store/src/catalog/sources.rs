//! What is remembered about each source: who it is, how it is read, and how far it is stored.

use std::collections::BTreeMap;

use logvane_model::{SourceId, Time};
use logvane_parse::Settings;
use serde::{Deserialize, Serialize};

use super::{Fact, FactKey};
use crate::block::hash_of;

/// The route by which a source's records come. It is the top byte of the source's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SourceKind {
    Kafka = 1,
    File = 2,
    /// A log file fetched through Flink's REST API. Its lines may also have come another way.
    Pulled = 3,
    /// Batches that a sender numbers itself.
    Pushed = 4,
}

impl SourceKind {
    /// The id of the source that `identity` tells apart from all others of this kind.
    pub fn id(self, identity: &impl Serialize) -> SourceId {
        SourceId((self as u64) << 56 | hash_of(identity) >> 8)
    }

    /// Whether Logvane read the source from a file, which a sender's lines may repeat.
    pub fn is_file(source: SourceId) -> bool {
        Self::File.has(source) || Self::Pulled.has(source)
    }

    pub fn has(self, source: SourceId) -> bool {
        source.0 >> 56 == self as u64
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub id: SourceId,
    /// A file's path when it was first read, or a Kafka topic and partition.
    pub name: String,
    pub first_seen: Time,
}

impl Fact for Source {
    const KIND: &'static str = "source";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.id.0)
    }
}

/// The settings that a source is read with from a position on, so that a replay gives the same records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub source: SourceId,
    pub from: u64,
    pub settings: Settings,
}

impl Fact for Pin {
    const KIND: &'static str = "pin";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.source.0).number(self.from)
    }
}

/// A stretch of a source, `from..next`, whose records are all durable. Each writer has its own row,
/// so none can undo another's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub source: SourceId,
    pub from: u64,
    pub next: u64,
    /// For each day with records in the stretch, the last position that falls on it.
    pub days: BTreeMap<u32, u64>,
    /// How often its last record was replaced by a longer one, which leaves `next` as it is.
    #[serde(default)]
    pub revised: u64,
}

impl Fact for Progress {
    const KIND: &'static str = "progress";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.source.0).number(self.from)
    }
}
