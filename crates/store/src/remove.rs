//! Removing records for good: by age, by owner and by source.
//!
//! Each removal sweeps, leaves a [`Removal`] mark, and sweeps again. A writer or a merge that
//! overlaps it is then either swept or sees the mark.

use std::collections::{BTreeMap, BTreeSet};

use logvane_model::{Owner, SourceId, Time};
use serde::{Deserialize, Serialize};

use crate::{
    Catalog, Fact, FactKey, FileCheckpoint, KnownOwner, Link, Pin, Progress, Result, Rows, Source, Store,
    block::{BlockKey, hash_of},
    catalog::{DayOwner, Detail, OwnerDetail, ProcessOwner},
    engine::Space,
};

/// Says that records of a subject were removed: an owner's hash, a source's id, or a day.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Removal {
    subject: u64,
    /// Grows with every removal of any subject.
    number: u64,
}

impl Fact for Removal {
    const KIND: &'static str = "removal";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.subject)
    }
}

impl Removal {
    /// The subject of every removal, beside its own.
    pub const ANYTHING: u64 = u64::MAX;

    pub fn last_of(catalog: &Catalog, subject: u64) -> Result<Option<Self>> {
        catalog.get(&FactKey::ALL.number(subject))
    }

    pub fn is_after(&self, other: &Option<Self>) -> bool {
        other.as_ref().is_none_or(|other| self.number > other.number)
    }
}

impl Store {
    /// Drops the days that ended before `cutoff`. Links stay, since an instance can outlive one of its owners.
    pub fn expire(&self, cutoff: Time) -> Result<()> {
        let mut expired: BTreeMap<u32, Vec<Owner>> = BTreeMap::new();
        for DayOwner { day, owner } in self.catalog.list(&FactKey::ALL)? {
            if day < cutoff.day() {
                expired.entry(day).or_default().push(owner);
            }
        }
        for (day, owners) in &expired {
            let prefixes: Vec<_> =
                owners.iter().map(|owner| BlockKey::owner_prefix(hash_of(owner), *day)).collect();
            self.engine.drop_day(*day, &prefixes)?;
            for owner in owners {
                self.unlist_day(owner, *day)?;
            }
            self.mark_removal((*day).into())?;
            self.engine.drop_day(*day, &prefixes)?;
        }
        if expired.is_empty() { Ok(()) } else { self.engine.purge(&[Space::Catalog]) }
    }

    /// Removes all records of these owners, and the links to them. Their sources stay known, so
    /// reading those again does not bring the records back.
    pub fn forget_owners(&self, owners: &[Owner]) -> Result<()> {
        let mut spaces = vec![Space::Catalog];
        for owner in owners {
            let days = self.directory(owner)?.days;
            let sweep =
                || days.iter().try_for_each(|day| self.delete_blocks(owner, *day, |_| true).map(drop));
            sweep()?;
            days.iter().try_for_each(|day| self.unlist_day(owner, *day).map(drop))?;
            self.mark_removal(hash_of(owner))?;
            sweep()?;
            spaces.extend(days.iter().copied().map(Space::Day));
        }
        self.remove_links(owners)?;
        self.engine.purge(&spaces)
    }

    /// Removes a source's records and all memory of it, so that a file can be imported anew.
    pub fn forget_source(&self, source: SourceId) -> Result<()> {
        let group = FactKey::ALL.number(source.0);
        // These go first: after a crash the file must not pass for stored.
        self.catalog.remove::<FileCheckpoint>(&FactKey::ALL, |checkpoint| checkpoint.source == source)?;
        self.catalog.remove::<Progress>(&group, |_| true)?;

        let (mut touched, mut emptied) = (Vec::new(), Vec::new());
        for DayOwner { day, owner } in self.catalog.list(&FactKey::ALL)? {
            let (deleted, left) = self.delete_blocks(&owner, day, |key| key.source == source)?;
            if left == 0 && self.unlist_day(&owner, day)? {
                emptied.push(owner.clone());
            }
            if deleted > 0 {
                touched.push((owner, day));
            }
        }
        self.mark_removal(source.0)?;
        for (owner, day) in &touched {
            self.delete_blocks(owner, *day, |key| key.source == source)?;
        }
        for owner in BTreeSet::from_iter(touched.iter().map(|(owner, _)| owner)) {
            self.unlist_unused(owner)?;
        }
        self.remove_links(&emptied)?;
        self.catalog.remove::<Pin>(&group, |_| true)?;
        self.catalog.remove::<Source>(&group, |_| true)?;
        self.mark_removal(source.0)?;
        let days = BTreeSet::from_iter(touched.iter().map(|(_, day)| *day));
        self.engine.purge(&days.into_iter().map(Space::Day).chain([Space::Catalog]).collect::<Vec<_>>())
    }

    /// Returns how many blocks were deleted, and how many are left.
    fn delete_blocks(
        &self,
        owner: &Owner,
        day: u32,
        doomed: impl Fn(&BlockKey) -> bool,
    ) -> Result<(usize, usize)> {
        let blocks = self.list_owner_blocks(hash_of(owner), day)?;
        let keys: Vec<_> =
            blocks.iter().map(|block| block.key).filter(doomed).map(BlockKey::to_bytes).collect();
        let deleted = keys.len();
        if deleted > 0 {
            self.engine.delete(Space::Day(day), keys)?;
        }
        Ok((deleted, blocks.len() - deleted))
    }

    /// Takes a day out of an owner's directory, and the owner too if that was its last.
    fn unlist_day(&self, owner: &Owner, day: u32) -> Result<bool> {
        let group = FactKey::of(owner);
        let directory = self.directory(owner)?;
        let was_last = directory.days.iter().all(|known| *known == day);
        if was_last {
            for process in &directory.processes {
                self.catalog.remove::<ProcessOwner>(&FactKey::of(process).and(owner), |_| true)?;
            }
            self.catalog.remove::<KnownOwner>(&group, |_| true)?;
        }
        self.catalog.remove::<OwnerDetail>(&group, |row| was_last || row.detail == Detail::Day(day))?;
        self.catalog.remove::<DayOwner>(&FactKey::ALL.number(day.into()).and(owner), |_| true)?;
        Ok(was_last)
    }

    /// Takes out of an owner's directory the places, processes and routes that no block has any more.
    fn unlist_unused(&self, owner: &Owner) -> Result<()> {
        // Rows that come after this listing are for new blocks, and stay.
        let before = self.catalog.list::<OwnerDetail>(&FactKey::of(owner))?;
        let (mut used, mut sampled) = (Vec::new(), BTreeSet::new());
        for day in self.directory(owner)?.days {
            for block in self.list_owner_blocks(hash_of(owner), day)? {
                if !crate::SourceKind::Pulled.has(block.key.source) && !used.contains(&Detail::Delivered) {
                    used.push(Detail::Delivered);
                }
                // A file has one process, so one block of each stream tells; a topic has many.
                let is_file = !crate::SourceKind::Kafka.has(block.key.source);
                if !sampled.insert((block.key.stream, block.key.source)) && is_file {
                    continue;
                }
                let body = self.engine.bodies(Space::Day(day), &[block.key.to_bytes()])?.pop().flatten();
                // With a block that cannot be read, nothing is known to be unused.
                let Some(rows) = body.and_then(|body| Rows::decode(body).ok()) else { return Ok(()) };
                let Ok(origins) = rows.origins() else { return Ok(()) };
                let processes = origins.iter().map(|origin| Detail::Process(origin.process.into()));
                for detail in processes.chain([Detail::Place(rows.stream().place.clone())]) {
                    if !used.contains(&detail) {
                        used.push(detail);
                    }
                }
            }
        }
        let unused = |row: &OwnerDetail| {
            matches!(row.detail, Detail::Place(_) | Detail::Process(_) | Detail::Delivered)
                && before.contains(row)
                && !used.contains(&row.detail)
        };
        for row in self.catalog.remove(&FactKey::of(owner), unused)? {
            if let Detail::Process(process) = row.detail {
                self.catalog.remove::<ProcessOwner>(&FactKey::of(&process).and(owner), |_| true)?;
            }
        }
        Ok(())
    }

    /// Removes the links that start from these owners.
    pub fn remove_links(&self, owners: &[Owner]) -> Result<()> {
        let is_gone = |link: &Link| owners.iter().any(|owner| link.starts_from(owner));
        self.catalog.remove(&FactKey::ALL, is_gone).map(drop)
    }

    fn mark_removal(&self, subject: u64) -> Result<()> {
        let last = Removal::last_of(&self.catalog, Removal::ANYTHING)?.map_or(0, |removal| removal.number);
        // The clock keeps apart two removals that read the same last number.
        let number = (last + 1).max(Time::now().millis() as u64);
        self.catalog.put(&Removal { subject, number })?;
        self.catalog.put(&Removal { subject: Removal::ANYTHING, number })
    }
}
