//! A block's records in memory, as columns. History, the tail and the Flume table are all searched
//! in this form.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use logvane_model::{LevelCounts, Record, RecordId, SourceId, Stream, Time};
use logvane_parse::{Origin, Site};
use serde::{Deserialize, Serialize};

use super::{BlockKey, End, StreamId, codec};

/// A block's bytes are not what was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damaged;

/// The positions and times that a block answers for. They can reach past its records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub first: u64,
    pub end: End,
    pub earliest: i64,
    pub latest: i64,
}

impl Extent {
    pub const EMPTY: Self =
        Self { first: u64::MAX, end: End { position: 0, revision: 0 }, earliest: i64::MAX, latest: i64::MIN };

    pub fn of_record(time: Time, position: u64, revision: u64) -> Self {
        Self {
            first: position,
            end: End { position, revision },
            earliest: time.millis(),
            latest: time.millis(),
        }
    }

    pub fn cover(&mut self, other: Self) {
        self.first = self.first.min(other.first);
        self.end = self.end.max(other.end);
        self.earliest = self.earliest.min(other.earliest);
        self.latest = self.latest.max(other.latest);
    }
}

/// A column with few distinct values: each value once, serialised, and an index for each row.
#[derive(Debug, Default)]
pub(super) struct Dictionary {
    pub values: Vec<u8>,
    pub len: u32,
    pub indexes: Vec<u32>,
}

impl Dictionary {
    fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<Vec<T>, Damaged> {
        let mut values = postcard::Deserializer::from_bytes(&self.values);
        (0..self.len).map(|_| T::deserialize(&mut values).or(Err(Damaged))).collect()
    }
}

#[derive(Debug)]
pub struct Rows {
    pub(crate) stream: Arc<Stream>,
    pub(crate) source: SourceId,
    pub(crate) extent: Extent,
    pub(super) times: Vec<i64>,
    pub(super) positions: Vec<u64>,
    pub(super) sites: Dictionary,
    pub(super) origins: Dictionary,
    /// Where each message ends in the text.
    pub(super) ends: Vec<u32>,
    /// Unpacked from `packed_text` on first use, since many searches never look at it.
    pub(super) text: OnceLock<Result<String, Damaged>>,
    pub(super) packed_text: Vec<u8>,
}

impl Rows {
    pub(crate) fn decode(body: &[u8]) -> Result<Self, Damaged> {
        codec::decode(body)
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    pub(crate) fn len(&self) -> u32 {
        self.times.len() as u32
    }

    /// About how much memory it takes once unpacked.
    pub fn bytes(&self) -> usize {
        self.text_len() + self.sites.values.len() + self.origins.values.len() + self.times.len() * 28
    }

    pub(crate) fn key(&self) -> BlockKey {
        let Extent { first, end, latest, .. } = self.extent;
        let stream = StreamId::of(&self.stream);
        BlockKey { stream, latest: Time::from_millis(latest), source: self.source, first, end }
    }

    pub(crate) fn id(&self, row: u32) -> RecordId {
        let time = Time::from_millis(self.times[row as usize]);
        RecordId { time, source: self.source, position: self.positions[row as usize] }
    }

    pub(crate) fn sites(&self) -> Result<Vec<Site<'_>>, Damaged> {
        self.sites.decode()
    }

    pub(crate) fn origins(&self) -> Result<Vec<Origin<'_>>, Damaged> {
        self.origins.decode()
    }

    pub(crate) fn site_of(&self, row: u32) -> usize {
        self.sites.indexes[row as usize] as usize
    }

    pub(crate) fn origin_of(&self, row: u32) -> usize {
        self.origins.indexes[row as usize] as usize
    }

    pub(super) fn text_len(&self) -> usize {
        self.ends.last().map_or(0, |end| *end as usize)
    }

    /// Every message, one after another.
    pub(crate) fn text(&self) -> Result<&str, Damaged> {
        self.text.get_or_init(|| codec::unpack_text(self)).as_deref().or(Err(Damaged))
    }

    /// Where a row's message lies in the text.
    pub(crate) fn span(&self, row: u32) -> Range<usize> {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..self.ends[row as usize] as usize
    }

    pub(crate) fn level_counts(&self) -> Result<LevelCounts, Damaged> {
        let sites = self.sites()?;
        let mut counts = LevelCounts::default();
        (0..self.len()).for_each(|row| *counts.of_mut(sites[self.site_of(row)].level) += 1);
        Ok(counts)
    }

    /// The records of some rows, without the fields that depend on their instance.
    pub(crate) fn records(&self, rows: impl Iterator<Item = u32>) -> Result<Vec<Record>, Damaged> {
        let (sites, origins, text) = (self.sites()?, self.origins()?, self.text()?);
        let known = |text: &str| (!text.is_empty()).then(|| text.into());
        let record = |row| {
            let (id, site, origin) = (self.id(row), &sites[self.site_of(row)], &origins[self.origin_of(row)]);
            Record {
                id,
                time: id.time,
                level: site.level,
                job: known(origin.job),
                subtask: origin.subtask,
                attempt: origin.attempt,
                process: known(origin.process),
                host: known(origin.host),
                container: known(origin.container),
                stream: origin.stdio,
                thread: known(origin.thread),
                logger: known(site.logger),
                line: site.line,
                mdc: origin.mdc.iter().map(|(key, value)| ((*key).into(), (*value).into())).collect(),
                message: text[self.span(row)].into(),
                ..Record::default()
            }
        };
        Ok(rows.map(record).collect())
    }

    /// Checks what decoding leaves for later, and what a block promises about its records.
    pub(super) fn check(&self) -> Result<(), Damaged> {
        self.text()?;
        let Extent { first, end, earliest, latest } = self.extent;
        let in_range = |millis| Time::from_millis(millis).millis() == millis;
        let sound = first <= end.position
            && in_range(earliest)
            && in_range(latest)
            && Time::from_millis(earliest).day() == Time::from_millis(latest).day()
            && self.times.iter().all(|time| (earliest..=latest).contains(time))
            && self.positions.iter().all(|position| (first..=end.position).contains(position))
            && self.positions.is_sorted_by(|a, b| a < b);
        sound.then_some(()).ok_or(Damaged)
    }
}
