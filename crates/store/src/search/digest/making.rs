//! Making digests in the background, for the owners that have changed.

use std::{collections::BTreeSet, time::Duration};

use logvane_model::{Owner, Time};
use serde::{Deserialize, Serialize};

use super::{
    Counts, Digest, Events, LateWrite, WordingCounts,
    day::{DayBlocks, HOUR_MILLIS, Purpose},
    kept::{Period, Slot},
    past::FEWEST_DAYS,
};
use crate::{
    Cancel, Fact, FactKey, KnownOwner, OwnerScope, Result, Search, Store, catalog::DayOwner, remove::Removal,
};

#[derive(Clone, Copy, Debug)]
pub struct DigestRules {
    /// How long after its end an hour or a day is taken to have all of its records, and to be merged.
    pub closing: Duration,
    /// How long after a late write an owner's past is left alone, since more are likely to follow.
    pub quiet: Duration,
    /// An hour or a day with fewer bytes of records is read again, which is quick, and saves its row.
    pub worth_bytes: u64,
}

impl Default for DigestRules {
    fn default() -> Self {
        Self { closing: Duration::from_secs(600), quiet: Duration::from_secs(60), worth_bytes: 16 << 20 }
    }
}

/// All that was due at this time has been digested, by these rules.
#[derive(Serialize, Deserialize)]
struct DigestedUntil {
    time: Time,
    rules: [u8; 4],
}

impl Fact for DigestedUntil {
    const KIND: &'static str = "digested";

    fn key(&self) -> FactKey {
        FactKey::ALL
    }
}

impl Store {
    /// Gives `make` each owner that may lack a digest that is due, and remembers how far that has come.
    pub fn for_undigested_owners<E: From<crate::StoreError>>(
        &self,
        rules: &DigestRules,
        mut make: impl FnMut(&Owner) -> Result<(), E>,
    ) -> Result<(), E> {
        let now = DigestedUntil {
            time: Time::now(),
            rules: [Counts::RULES, WordingCounts::RULES, Events::RULES, self.masking_rules()],
        };
        let before =
            self.catalog.get::<DigestedUntil>(&FactKey::ALL)?.filter(|before| before.rules == now.rules);
        let owners = match &before {
            Some(before) => self.owners_changed(before.time.min(now.time), now.time, rules)?,
            None => self.catalog.list::<KnownOwner>(&FactKey::ALL)?.into_iter().map(|it| it.owner).collect(),
        };
        owners.iter().try_for_each(&mut make)?;
        if before.is_none_or(|before| !owners.is_empty() || before.time.day() != now.time.day()) {
            self.catalog.put(&now)?;
        }
        Ok(())
    }

    /// Stores the digests that a scope lacks. Any number of servers may do so at once.
    pub fn make_digests(&self, scope: &OwnerScope, rules: &DigestRules, cancel: &Cancel) -> Result<()> {
        let search = Search { cancel: cancel.clone(), ..Search::of(vec![scope.with_all_places()]) };
        cancel.check()?;
        let removal_before = Removal::last_of(&self.catalog, Removal::ANYTHING)?;
        let making =
            Making { store: self, search, rules, removal_before, closed: ago(Time::now(), rules.closing) };
        making.past::<Counts>()?;
        making.past::<WordingCounts>()?;
        let covered = making.past::<Events>()?;
        for day in scope.days.iter().filter(|day| !covered.contains(day)) {
            self.in_passes(&making.search, |pass| {
                DayBlocks::list(pass, *day, making.purpose())?.keep_up::<Events>()
            })?;
        }
        Ok(())
    }

    /// Makes the next round look at every owner.
    pub(crate) fn outdate_digests(&self) -> Result<()> {
        self.catalog.remove::<DigestedUntil>(&FactKey::ALL, |_| true).map(drop)
    }

    fn owners_changed(&self, since: Time, now: Time, rules: &DigestRules) -> Result<BTreeSet<Owner>> {
        let mut owners = BTreeSet::new();
        let (closed_before, closed) = (ago(since, rules.closing), ago(now, rules.closing));
        if closed_before.millis() / HOUR_MILLIS != closed.millis() / HOUR_MILLIS {
            let rows =
                self.catalog.list_from::<DayOwner>(&FactKey::ALL.number(closed_before.day().into()))?;
            owners.extend(rows.into_iter().filter(|row| row.day <= closed.day()).map(|row| row.owner));
        }
        for late in self.catalog.list::<LateWrite>(&FactKey::ALL)? {
            if late.time >= ago(since, rules.quiet) {
                owners.extend(
                    self.catalog.get::<KnownOwner>(&FactKey::ALL.number(late.owner))?.map(|it| it.owner),
                );
            }
        }
        Ok(owners)
    }
}

struct Making<'a> {
    store: &'a Store,
    search: Search,
    rules: &'a DigestRules,
    removal_before: Option<Removal>,
    closed: Time,
}

impl Making<'_> {
    fn purpose(&self) -> Purpose<'_> {
        Purpose::Keep {
            closed: self.closed,
            worth_bytes: self.rules.worth_bytes,
            removal_before: &self.removal_before,
        }
    }

    /// Brings the digest of the past up to date if it can, and returns the days that it covers.
    fn past<D: Digest>(&self) -> Result<Vec<u32>> {
        let (store, scope) = (self.store, &self.search.scope[0]);
        let covered = store.find_past::<D>(scope)?.map(|past| past.days).unwrap_or_default();
        let days = scope.whole_days_before(self.closed.day());
        if days.len() < FEWEST_DAYS || days == covered || !scope.flume_streams.is_empty() {
            return Ok(covered);
        }
        // Read before any listing, so that a write which the listing misses makes the digest stale.
        let late = store.late_write(scope.owner)?;
        if late.is_some_and(|late| late.time > ago(Time::now(), self.rules.quiet)) {
            return Ok(covered);
        }
        let mut sum = D::default();
        for day in &days {
            let (digest, is_sound) = store.in_passes(&self.search, |pass| {
                let mut blocks = DayBlocks::list(pass, *day, self.purpose())?;
                Ok((blocks.digest::<D>()?, blocks.notices.is_empty()))
            })?;
            if !is_sound {
                return Ok(covered);
            }
            sum.add(&digest);
        }
        sum.settle();
        let slot = Slot { owner: scope.owner, day: days[0], period: Period::Past };
        let head = (store.past_stamp::<D>(scope.owner, &days, late), self.closed.day());
        store.store_digest(slot, head, &sum, &self.removal_before)?;
        Ok(days)
    }
}

fn ago(time: Time, span: Duration) -> Time {
    time.plus_millis(-(span.as_millis() as i64))
}
