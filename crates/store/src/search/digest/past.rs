//! One digest of all the days that an owner has behind it, which is trusted without listing their blocks.
//!
//! Whoever changes a day that has ended says so in a [`LateWrite`], which is part of that digest's stamp.
//! The digest lies with its first day, so retention takes it along.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use logvane_model::{Owner, Time};
use serde::{Deserialize, Serialize};

use super::{
    Digest,
    kept::{Period, Slot, Stamp},
};
use crate::{
    Fact, FactKey, OwnerScope, Result, Store,
    block::hash_of,
    catalog::{key_of, row_of},
    engine::Row,
};

/// One day is listed as quickly as such a digest is checked.
pub(super) const FEWEST_DAYS: usize = 2;

/// The last time that an owner's records changed on a day that had ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LateWrite {
    /// The owner's hash.
    pub owner: u64,
    pub time: Time,
    /// Tells two writes of one millisecond apart.
    nonce: u32,
}

impl Fact for LateWrite {
    const KIND: &'static str = "late";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.owner)
    }
}

impl LateWrite {
    pub fn key_of(owner: &Owner) -> Vec<u8> {
        key_of(&Self { owner: hash_of(owner), time: Time::MIN, nonce: 0 })
    }

    /// The rows to write for a change of these owners' days.
    pub fn rows(changed: impl IntoIterator<Item = (u64, u32)>) -> Vec<Row> {
        let time = Time::now();
        let late = changed.into_iter().filter(|(_, day)| *day < time.day());
        let nonce = RandomState::new().hash_one(time) as u32;
        let owners = BTreeSet::from_iter(late.map(|(owner, _)| owner));
        owners.into_iter().map(|owner| row_of(&Self { owner, time, nonce })).collect()
    }
}

/// A stored digest that is up to date.
pub(in crate::search) struct Past {
    pub(super) slot: Slot,
    pub(super) stamp: Stamp,
    pub days: Vec<u32>,
}

impl Store {
    /// Call it after blocks of these owners' days were changed by other means than a writer.
    pub(crate) fn note_changed(&self, changed: impl IntoIterator<Item = (u64, u32)>) -> Result<()> {
        self.catalog.put_rows(LateWrite::rows(changed), false)
    }

    /// The digest of a scope's past, with the days that it covers.
    pub(in crate::search) fn past<D: Digest>(
        &self,
        scope: &OwnerScope,
    ) -> Result<Option<(Arc<D>, Vec<u32>)>> {
        let Some(Past { slot, stamp, days }) = self.find_past::<D>(scope)? else { return Ok(None) };
        if let Some(digest) = self.digests.get(stamp) {
            return Ok(Some((digest, days)));
        }
        let digest = self.stored_digest(slot, stamp)?.inspect(|digest| self.digests.insert(stamp, digest));
        Ok(digest.map(|digest| (digest, days)))
    }

    pub(super) fn find_past<D: Digest>(&self, scope: &OwnerScope) -> Result<Option<Past>> {
        let mut days = scope.whole_days_before(Time::now().day());
        let is_damaged = days.iter().any(|day| self.engine.is_damaged(*day));
        if days.len() < FEWEST_DAYS || !scope.flume_streams.is_empty() || is_damaged {
            return Ok(None);
        }
        let slot = Slot { owner: scope.owner, day: days[0], period: Period::Past };
        let Some((stamp, end)) = self.digest_head::<D>(slot)? else { return Ok(None) };
        days.retain(|day| *day < end);
        let is_current = stamp == self.past_stamp::<D>(scope.owner, &days, self.late_write(scope.owner)?);
        Ok(is_current.then_some(Past { slot, stamp, days }))
    }

    pub(super) fn late_write(&self, owner: u64) -> Result<Option<LateWrite>> {
        self.catalog.get(&FactKey::ALL.number(owner))
    }

    pub(super) fn past_stamp<D: Digest>(&self, owner: u64, days: &[u32], late: Option<LateWrite>) -> Stamp {
        self.stamp::<D>(&(owner, days, late.map(|late| (late.time.millis(), late.nonce))))
    }
}
