//! What is remembered about a log file: how it is recognised, and where reading goes on.

use std::collections::BTreeSet;

use logvane_model::{SourceId, Stream, Time};
use logvane_parse::Settings;
use serde::{Deserialize, Serialize};

use super::{Fact, FactKey, Progress};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileCheckpoint {
    /// A hash of how the file starts. Files with one banner share it.
    pub fingerprint: u64,
    /// The source of its first bookmark.
    pub source: SourceId,
    pub labels: FileLabels,
    pub framing: Framing,
    pub settings: Settings,
    /// The first time that it names, which the lines before that take.
    pub first_time: Time,
    /// The file's length and hash at each of the latest times that it was read, oldest first.
    pub hashes: Vec<(u64, u64)>,
    /// Whether all up to the last of those lengths is stored.
    pub is_whole: bool,
    /// One for each of its sources: a container's file has stdout, stderr and damaged lines.
    pub bookmarks: Vec<Bookmark>,
}

impl FileCheckpoint {
    /// The days on which it has records.
    pub fn days(&self) -> BTreeSet<u32> {
        let stretches = self.bookmarks.iter().flat_map(|bookmark| &bookmark.progress);
        stretches.flat_map(|stretch| stretch.days.keys().copied()).collect()
    }
}

impl Fact for FileCheckpoint {
    const KIND: &'static str = "file";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.fingerprint).number(self.source.0)
    }
}

/// What a file's records are given, where their text does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileLabels {
    /// Where it came from, for people.
    pub name: String,
    pub process: String,
    /// Empty unless a collector reads it.
    pub host: String,
    pub container: String,
    pub mdc: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Framing {
    Lines,
    /// Its lines end in CR alone.
    CarriageReturns,
    /// Docker's json-file, or CRI.
    Container,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    pub source: SourceId,
    /// At or before the first record that may still grow.
    pub resume: Point,
    /// That record's position.
    pub from: u64,
    /// How many records come before it. 0.1 did not count them.
    #[serde(default)]
    pub finished: Option<u64>,
    /// That record, if it may have been stored as it stood.
    pub open: Option<OpenRecord>,
    /// Of this source, and of those whose lines were carried here.
    pub progress: Vec<Progress>,
    /// The end of the file before this one, where rotation may have cut a record.
    pub carried: Vec<CarriedLine>,
}

/// The start of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Point {
    /// In bytes: of a container's file, or else of the decoded text.
    pub offset: u64,
    pub line: u64,
    /// The last time before it, for a record that has none.
    pub time: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenRecord {
    pub source: SourceId,
    pub position: u64,
    pub revision: u64,
    pub stream: Stream,
    pub time: Time,
    /// Of its message.
    pub length: usize,
    /// Its last line had not ended, so it can still turn out to be another record altogether.
    pub is_unfinished: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CarriedLine {
    pub source: SourceId,
    pub position: u64,
    pub time: Time,
    pub text: CarriedText,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CarriedText {
    Whole(String),
    /// It can end inside a character.
    Unfinished(Vec<u8>),
}
