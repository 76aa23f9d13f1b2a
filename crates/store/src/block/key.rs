//! A block's key. Its bytes are the storage format and never change.

use std::ops::Range;

use logvane_model::{SourceId, Stream, Time};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::append_to;
use crate::engine::prefix_range;

/// A stream, as keys name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StreamId {
    pub(crate) owner: u64,
    pub(crate) place: u64,
}

impl StreamId {
    pub fn of(stream: &Stream) -> Self {
        Self { owner: hash_of(&stream.owner), place: hash_of(&stream.place) }
    }

    /// This stream's blocks of one day that can hold a record at or after `since`.
    pub(crate) fn keys(self, day: u32, since: Time) -> Range<Vec<u8>> {
        let prefix = [BlockKey::owner_prefix(self.owner, day), self.place.to_be_bytes().into()].concat();
        let since = (since.millis() - Time::start_of_day(day).millis()).clamp(0, u32::MAX.into()) as u32;
        [&prefix[..], &since.to_be_bytes()].concat()..prefix_range(&prefix).end
    }
}

pub(crate) fn hash_of(value: &impl Serialize) -> u64 {
    let mut bytes = Vec::new();
    append_to(&mut bytes, value);
    xxh3_64(&bytes)
}

/// Where a block's range ends. A file's last record can grow, and its later revision wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct End {
    pub position: u64,
    pub revision: u64,
}

impl End {
    /// The revision of a record that cannot grow.
    pub const FINAL: u64 = u64::MAX;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlockKey {
    pub stream: StreamId,
    /// The block's latest time. It orders a stream's blocks, so a scan can start at a time.
    pub latest: Time,
    pub source: SourceId,
    pub first: u64,
    pub end: End,
}

impl BlockKey {
    pub fn owner_prefix(owner: u64, day: u32) -> Vec<u8> {
        [&owner.to_be_bytes()[..], &day.to_be_bytes()].concat()
    }

    pub fn day(&self) -> u32 {
        self.latest.day()
    }

    /// Blocks that share this can overlap.
    pub fn series(&self) -> (StreamId, u32, SourceId) {
        (self.stream, self.day(), self.source)
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.first <= other.first && other.end <= self.end
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let time_of_day = (self.latest.millis() - Time::start_of_day(self.day()).millis()) as u32;
        let mut bytes = Self::owner_prefix(self.stream.owner, self.day());
        bytes.extend(self.stream.place.to_be_bytes());
        bytes.extend(time_of_day.to_be_bytes());
        for number in [self.source.0, self.first, self.end.position, self.end.revision] {
            bytes.extend(number.to_be_bytes());
        }
        bytes
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let mut take = |width: usize| {
            let field = bytes.split_off(..width)?;
            Some(field.iter().fold(0, |number, byte| number << 8 | u64::from(*byte)))
        };
        let (owner, day, place, time_of_day) = (take(8)?, take(4)?, take(8)?, take(4)?);
        Some(Self {
            stream: StreamId { owner, place },
            latest: Time::start_of_day(day as u32).plus_millis(time_of_day as i64),
            source: SourceId(take(8)?),
            first: take(8)?,
            end: End { position: take(8)?, revision: take(8)? },
        })
    }
}
