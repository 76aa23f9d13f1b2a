//! Digests: what an owner's blocks add up to, so that an answer need not read them again.
//!
//! A digest is derived. It carries a stamp of the blocks and the rules that made it, so any server may
//! make one, and whatever changes those only makes it stale. Without one, blocks give the same answer.

mod counts;
mod day;
mod events;
mod kept;
mod making;
mod past;
mod series;
mod wordings;

use std::ops::Range;

use logvane_model::{Notice, Time};
use serde::{Serialize, de::DeserializeOwned};

pub(super) use self::{counts::Counts, wordings::WordingCounts};
pub use self::{
    events::{Events, FailedTask, FailureLine, Logged, LoggedEvent, Sample, Thrower, Thrown, Wave, WaveKey},
    making::DigestRules,
    series::Series,
};
pub(crate) use self::{
    kept::{DigestCache, is_digest_key},
    past::LateWrite,
};
use super::OwnerScope;
use crate::{Rows, block::Damaged};

/// One kind of digest. Adding those of any split of some records gives that of all of them.
pub(crate) trait Digest:
    Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
    /// Part of its rows' keys.
    const KIND: u8;
    /// Raise it when the same records would give another digest. Stored ones are then made anew.
    const RULES: u8;

    fn of(rows: &Rows, selected: &[u32]) -> Result<Self, Damaged>;

    fn add(&mut self, other: &Self);

    /// Call it after a run of additions.
    fn settle(&mut self) {}
}

/// A digest, and what the reader must know about the blocks behind it.
#[derive(Clone, Default)]
pub struct Digested<D> {
    pub digest: D,
    /// Reading the Flume table stopped at its limit.
    pub at_least: bool,
    pub notices: Vec<Notice>,
}

impl OwnerScope {
    /// Digests cover all of an owner's places.
    fn with_all_places(&self) -> Self {
        Self { places: None, ..self.clone() }
    }

    /// `days` are in order.
    fn leave_out(&mut self, days: &[u32]) {
        self.days.retain(|day| days.binary_search(day).is_err());
    }

    fn has_place(&self, place: u64) -> bool {
        self.places.as_ref().is_none_or(|places| places.contains(&place))
    }

    /// Its days before `end` that its span does not cut.
    fn whole_days_before(&self, end: u32) -> Vec<u32> {
        let Range { start, end: span_end } = self.times;
        let first = start.day() + u32::from(start > Time::start_of_day(start.day()));
        let days = first..end.min(span_end.day()).max(first);
        self.days.range(days).copied().collect()
    }
}
