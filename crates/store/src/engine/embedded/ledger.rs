//! Which segments a log has, and how much of each is still in use.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{frame::Location, log::Position};

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    /// Never empty. The last one is being written, and has no file until its first row.
    pub segments: BTreeMap<u32, Segment>,
    /// Days that have rows whose bodies were lost, until a repair.
    pub damaged_days: BTreeSet<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Segment {
    pub size: u64,
    pub days: BTreeMap<u32, Share>,
}

/// One day's rows in a segment.
#[derive(Default, Serialize, Deserialize)]
pub struct Share {
    pub live_bytes: u64,
    /// Some were deleted or overwritten.
    pub has_dead: bool,
}

impl Default for Ledger {
    fn default() -> Self {
        Self { segments: [(0, Segment::default())].into(), damaged_days: BTreeSet::new() }
    }
}

impl Ledger {
    /// Where the next row goes.
    pub fn end(&self) -> Position {
        self.segments.last_key_value().map_or((0, 0), |(number, segment)| (*number, segment.size))
    }

    pub fn extend_to(&mut self, (segment, size): Position) {
        self.segments.entry(segment).or_default().size = size;
    }

    pub fn add(&mut self, day: u32, location: Location) {
        let share = self.segments.entry(location.segment).or_default().days.entry(day).or_default();
        share.live_bytes += u64::from(location.len);
    }

    pub fn retire(&mut self, day: u32, location: Location) {
        if let Some(share) = self.segments.get_mut(&location.segment).and_then(|it| it.days.get_mut(&day)) {
            share.live_bytes -= u64::from(location.len);
            share.has_dead = true;
        }
    }

    pub fn size(&self) -> u64 {
        self.segments.values().map(|segment| segment.size).sum()
    }

    pub fn waste(&self) -> u64 {
        self.segments.values().map(Segment::waste).sum()
    }

    /// The bytes in use, for each day that has any.
    pub fn days(&self) -> BTreeMap<u32, u64> {
        let mut days = BTreeMap::new();
        for (day, bytes) in self.segments.values().flat_map(Segment::live_days) {
            *days.entry(day).or_default() += bytes;
        }
        days
    }
}

impl Segment {
    pub fn live_days(&self) -> impl Iterator<Item = (u32, u64)> {
        self.days.iter().map(|(day, share)| (*day, share.live_bytes)).filter(|(_, bytes)| *bytes > 0)
    }

    pub fn waste(&self) -> u64 {
        self.size - self.live_days().map(|(_, bytes)| bytes).sum::<u64>()
    }
}
