//! A block: every record of one stream, day and source within a range of positions.

mod builder;
mod codec;
mod key;
mod masking;
mod messages;
mod overlap;
mod rows;
mod summary;

use std::ops::RangeInclusive;

use logvane_model::{Stream, Time};
use logvane_parse::{Secrets, secrets::RULES};
use serde::Serialize;

pub use builder::BlockBuilder;
pub(crate) use codec::{Template, Word};
pub use key::StreamId;
pub(crate) use key::{BlockKey, End, hash_of};
pub(crate) use messages::{Messages, PLAIN};
pub(crate) use overlap::{Part, visible_parts};
pub use rows::Rows;
pub(crate) use rows::{Damaged, Extent};
pub(crate) use summary::{Steps, Summary, Timeline, step_of};

use crate::engine::{Entry, Row, Space};

/// A block is full at this many bytes before compression. Size on disk gains little beyond it.
pub(crate) const FULL_BYTES: usize = 1 << 20;

/// The first byte of every summary and body.
const BLOCK_FORMAT: u8 = 1;

/// A block as a scan finds it.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub key: BlockKey,
    /// `None` if it is damaged; the body may still read.
    pub summary: Option<Summary>,
    pub timeline: Timeline,
}

impl Listed {
    pub fn from_entry((key, head): Entry) -> Option<Self> {
        let read = head.strip_prefix(&[BLOCK_FORMAT]).and_then(|rest| postcard::take_from_bytes(rest).ok());
        let (summary, timeline) = read.unzip();
        let timeline = Timeline(timeline.unwrap_or_default().into());
        Some(Self { key: BlockKey::from_bytes(&key)?, summary, timeline })
    }

    pub fn earliest(&self) -> Time {
        self.summary.map_or(Time::start_of_day(self.key.day()), |summary| Time::from_millis(summary.earliest))
    }
}

/// A block that is ready to store.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub key: BlockKey,
    pub summary: Summary,
    timeline: Timeline,
    pub body: Vec<u8>,
    pub stream: Stream,
    pub processes: Vec<String>,
    masked_by: u8,
}

impl Block {
    pub fn seal(builder: BlockBuilder) -> Result<Self, Damaged> {
        Self::of(&builder.finish())
    }

    /// Takes rows straight from a builder.
    pub fn of(rows: &Rows) -> Result<Self, Damaged> {
        Self::describe(rows, codec::encode(rows)?)
    }

    /// Masks a block that its sender did not.
    pub fn treated(self, secrets: Secrets) -> Result<Self, Damaged> {
        if secrets == Secrets::Keep || self.masked_by >= RULES {
            return Ok(self);
        }
        Self::of(&BlockBuilder::copy_of(&Rows::decode(self.body)?)?.finish().treated(secrets)?)
    }

    /// The same records under the same key, with these of them marked as repeats.
    pub fn with_repeats(rows: &Rows, repeats: Vec<bool>) -> Result<Self, Damaged> {
        let mut copy = BlockBuilder::copy_of(rows)?.finish();
        copy.repeats = if repeats.contains(&true) { repeats } else { Vec::new() };
        Self::of(&copy)
    }

    pub fn times(&self) -> RangeInclusive<Time> {
        Time::from_millis(self.summary.earliest)..=self.key.latest
    }

    pub fn listed(&self) -> Listed {
        Listed { key: self.key, summary: Some(self.summary), timeline: Timeline::default() }
    }

    /// Checks a body that came from outside, and works out the rest from it.
    pub fn from_body(body: Vec<u8>) -> Result<Self, Damaged> {
        let rows = Rows::decode(body.clone())?;
        rows.check()?;
        Self::describe(&rows, body)
    }

    fn describe(rows: &Rows, body: Vec<u8>) -> Result<Self, Damaged> {
        let mut processes: Vec<_> = rows.origins()?.iter().map(|origin| origin.process).collect();
        processes.sort_unstable();
        processes.dedup();
        let summary = Summary::of(rows)?;
        let timeline = Timeline::of(rows, &summary)?;
        let processes = processes.into_iter().filter(|name| !name.is_empty()).map(Into::into).collect();
        let (stream, masked_by) = (Stream::clone(&rows.stream), rows.masked_by);
        Ok(Self { key: rows.key(), summary, timeline, body, stream, processes, masked_by })
    }

    pub fn into_row(self) -> Row {
        let summary = Summary { written: Time::now().millis(), ..self.summary };
        let mut head = vec![BLOCK_FORMAT];
        append_to(&mut head, &summary);
        head.extend(self.timeline.0);
        Row { space: Space::Day(self.key.day()), key: self.key.to_bytes(), head, body: Some(self.body) }
    }
}

/// Appends a value in postcard's format.
pub(crate) fn append_to(bytes: &mut Vec<u8>, value: &impl Serialize) {
    postcard::to_io(value, bytes).expect("a vector takes any plain value");
}
