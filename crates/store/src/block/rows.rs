//! A block's records in memory, as columns. History, the tail and the Flume table are all searched
//! in this form.

use std::sync::{Arc, OnceLock};

use logvane_model::{Record, RecordId, SourceId, Stream, Time};
use logvane_parse::{Origin, Site, Trace};
use serde::{Deserialize, Serialize};

use super::{
    BlockKey, End, StreamId, Template,
    codec::{self, Chunk, Numbers, Packed},
    messages::PlainText,
};

/// What a row takes in memory beside its message.
pub(super) const ROW_BYTES: usize = 28;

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

/// The distinct values of a column, serialised one after another.
#[derive(Debug, Default)]
pub(super) struct Dictionary {
    pub values: Vec<u8>,
    pub len: u32,
}

impl Dictionary {
    fn decode<'a, T: Deserialize<'a>>(&'a self) -> Result<Vec<T>, Damaged> {
        let mut values = postcard::Deserializer::from_bytes(&self.values);
        (0..self.len).map(|_| T::deserialize(&mut values).or(Err(Damaged))).collect()
    }
}

/// What the rows that one statement logged in one way have in common.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(super) site: u32,
    pub trace: Trace,
    pub template: u32,
}

/// A column that is unpacked on first use, since most searches need few of them.
#[derive(Debug)]
pub(super) struct Lazy<P, T> {
    packed: P,
    unpacked: OnceLock<Result<T, Damaged>>,
}

impl<P: Default, T> Lazy<P, T> {
    pub fn packed(packed: P) -> Self {
        Self { packed, unpacked: OnceLock::new() }
    }

    pub fn ready(column: T) -> Self {
        Self { packed: P::default(), unpacked: Ok(column).into() }
    }

    pub fn get(&self, unpack: impl FnOnce(&P) -> Result<T, Damaged>) -> Result<&T, Damaged> {
        self.unpacked.get_or_init(|| unpack(&self.packed)).as_ref().or(Err(Damaged))
    }
}

#[derive(Debug)]
pub struct Rows {
    pub(crate) stream: Arc<Stream>,
    pub(crate) source: SourceId,
    pub(crate) extent: Extent,
    pub(super) len: u32,
    /// All messages together.
    pub(super) text_bytes: usize,
    pub(super) sites: Dictionary,
    pub(super) origins: Dictionary,
    pub(crate) shapes: Vec<Shape>,
    pub(super) templates: Vec<Template>,
    pub(super) plain_rows: usize,
    pub(super) shape_of: Lazy<Numbers, Vec<u32>>,
    pub(super) origin_of: Lazy<Numbers, Vec<u32>>,
    pub(super) times: Lazy<Numbers, Vec<u64>>,
    pub(super) positions: Lazy<Numbers, Vec<u64>>,
    /// Packed as text and lengths.
    pub(super) plain: Lazy<(Chunk, Numbers), PlainText>,
    /// For each row, which of its template's rows it is.
    pub(super) ordinals: OnceLock<Result<Vec<u32>, Damaged>>,
    pub(super) packed: Packed,
    /// The edition of the rules that masked all of its records, or 0.
    pub(super) masked_by: u8,
    /// For each row, whether another route brought it too. Empty if none did.
    pub(crate) repeats: Vec<bool>,
}

impl Rows {
    pub(crate) fn decode(body: Vec<u8>) -> Result<Self, Damaged> {
        codec::decode(body)
    }

    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    pub(crate) fn len(&self) -> u32 {
        self.len
    }

    pub(crate) fn is_repeat(&self, row: u32) -> bool {
        self.repeats.get(row as usize) == Some(&true)
    }

    /// The rows that searches and counts see.
    pub(crate) fn shown(&self) -> Vec<u32> {
        let mut rows = Vec::from_iter(0..self.len);
        if !self.repeats.is_empty() {
            rows.retain(|row| !self.is_repeat(*row));
        }
        rows
    }

    /// About how much memory it takes once unpacked.
    pub fn bytes(&self) -> usize {
        self.text_bytes + self.sites.values.len() + self.origins.values.len() + self.len as usize * ROW_BYTES
    }

    pub(crate) fn key(&self) -> BlockKey {
        let Extent { first, end, latest, .. } = self.extent;
        let stream = StreamId::of(&self.stream);
        BlockKey { stream, latest: Time::from_millis(latest), source: self.source, first, end }
    }

    /// In milliseconds.
    pub(crate) fn times(&self) -> Result<&[u64], Damaged> {
        Ok(self.times.get(|numbers| numbers.unpack(&self.packed))?)
    }

    pub(crate) fn positions(&self) -> Result<&[u64], Damaged> {
        Ok(self.positions.get(|numbers| numbers.unpack(&self.packed))?)
    }

    /// Gives the id of any row.
    pub(crate) fn ids(&self) -> Result<impl Fn(u32) -> RecordId, Damaged> {
        let (times, positions) = (self.times()?, self.positions()?);
        Ok(move |row| RecordId {
            time: Time::from_millis(times[row as usize] as i64),
            source: self.source,
            position: positions[row as usize],
        })
    }

    pub(crate) fn shape_of(&self) -> Result<&[u32], Damaged> {
        Ok(self.shape_of.get(|numbers| numbers.unpack_indexes(&self.packed, self.shapes.len()))?)
    }

    pub(crate) fn origin_of(&self) -> Result<&[u32], Damaged> {
        Ok(self.origin_of.get(|numbers| numbers.unpack_indexes(&self.packed, self.origins.len as usize))?)
    }

    /// The site of each shape.
    pub(crate) fn sites(&self) -> Result<Vec<Site<'_>>, Damaged> {
        let sites: Vec<Site<'_>> = self.sites.decode()?;
        Ok(self.shapes.iter().map(|shape| sites[shape.site as usize]).collect())
    }

    pub(crate) fn origins(&self) -> Result<Vec<Origin<'_>>, Damaged> {
        self.origins.decode()
    }

    /// The records of some rows, without the fields that depend on their instance.
    pub(crate) fn records(&self, rows: impl Iterator<Item = u32>) -> Result<Vec<Record>, Damaged> {
        let (sites, shape_of) = (self.sites()?, self.shape_of()?);
        let (origins, origin_of) = (self.origins()?, self.origin_of()?);
        let (id_of, mut messages) = (self.ids()?, self.messages()?);
        let known = |text: &str| (!text.is_empty()).then(|| text.into());
        let mut records = Vec::with_capacity(rows.size_hint().0);
        for row in rows {
            let (id, site) = (id_of(row), &sites[shape_of[row as usize] as usize]);
            let origin = &origins[origin_of[row as usize] as usize];
            records.push(Record {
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
                message: messages.get(row)?.into(),
                ..Record::default()
            });
        }
        Ok(records)
    }

    /// Checks what decoding leaves for later, and what a block promises about its records.
    pub(super) fn check(&self) -> Result<(), Damaged> {
        let (mut messages, mut text_bytes) = (self.messages()?, 0);
        for row in 0..self.len {
            text_bytes += messages.get(row)?.len();
        }
        self.origin_of()?;
        let Extent { first, end, earliest, latest } = self.extent;
        let in_range = |millis| Time::from_millis(millis).millis() == millis;
        let sound = text_bytes == self.text_bytes
            && first <= end.position
            && earliest <= latest
            && in_range(earliest)
            && in_range(latest)
            && Time::from_millis(earliest).day() == Time::from_millis(latest).day()
            && self.times()?.iter().all(|time| (earliest..=latest).contains(&(*time as i64)))
            && self.positions()?.iter().all(|position| (first..=end.position).contains(position))
            && self.positions()?.is_sorted_by(|a, b| a < b);
        sound.then_some(()).ok_or(Damaged)
    }
}
