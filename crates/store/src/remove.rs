//! Removing records for good: by owner and by source.
//!
//! Each removal sweeps, leaves a [`Removal`] mark, and sweeps again. A writer or a merge that
//! overlaps it is then either swept or sees the mark.

use std::collections::{BTreeMap, BTreeSet};

use logvane_model::{Owner, SourceId, Time};
use serde::{Deserialize, Serialize};

use crate::{
    Catalog, Fact, FactKey, FileCheckpoint, KnownOwner, Link, Pin, Progress, Result, Rows, Source, Store,
    block::{BlockKey, hash_of},
    catalog::{DayOwner, Detail, OwnerDetail, ProcessDay, ProcessOwner, key_of, row_of},
    engine::{Row, Space},
    search::LateWrite,
    stretches::Hole,
};

pub(crate) type OwnerDays = BTreeMap<Owner, BTreeSet<u32>>;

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
    /// Removes all records of these owners, and the links to them. Their sources stay known, so
    /// reading those again does not bring the records back.
    pub fn forget_owners(&self, owners: &[Owner]) -> Result<()> {
        let mut spaces = vec![Space::Catalog];
        for owner in owners {
            let days = self.directory(owner)?.days;
            let sweep = || {
                days.iter().try_for_each(|day| self.delete_blocks(owner, *day, |_| true).map(drop))?;
                self.delete_digests(owner, &days)
            };
            sweep()?;
            self.unlist_days(&[(owner.clone(), days.clone())].into())?;
            self.mark_removals([hash_of(owner)])?;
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
        self.catalog.remove::<Hole>(&group, |_| true)?;

        let (mut touched, mut left_empty) = (Vec::new(), OwnerDays::new());
        for DayOwner { day, owner } in self.catalog.list(&FactKey::ALL)? {
            let (deleted, left) = self.delete_blocks(&owner, day, |key| key.source == source)?;
            if left == 0 {
                left_empty.entry(owner.clone()).or_default().insert(day);
            }
            if deleted > 0 {
                touched.push((owner, day));
            }
        }
        self.unmark_after_loss(&touched.iter().map(|(owner, day)| (hash_of(owner), *day)).collect())?;
        let emptied = self.unlist_days(&left_empty)?;
        self.mark_removals([source.0])?;
        for (owner, day) in &touched {
            self.delete_blocks(owner, *day, |key| key.source == source)?;
        }
        let mut days = BTreeSet::new();
        for owner in BTreeSet::from_iter(touched.iter().map(|(owner, _)| owner)) {
            self.unlist_unused(owner)?;
            let mut own_days = self.directory(owner)?.days;
            own_days.extend(left_empty.get(owner).into_iter().flatten());
            self.delete_digests(owner, &own_days)?;
            days.extend(own_days);
        }
        self.remove_links(&emptied)?;
        self.catalog.remove::<Pin>(&group, |_| true)?;
        self.catalog.remove::<Source>(&group, |_| true)?;
        self.mark_removals([source.0])?;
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
            self.note_changed([(hash_of(owner), day)])?;
            self.engine.delete(Space::Day(day), keys)?;
        }
        Ok((deleted, blocks.len() - deleted))
    }

    /// Takes days out of owners' directories. Returns the owners that had no others, and are gone too.
    pub(crate) fn unlist_days(&self, gone: &OwnerDays) -> Result<Vec<Owner>> {
        let (mut keys, mut day_keys, mut emptied) = (Vec::new(), Vec::new(), Vec::new());
        for (owner, days) in gone {
            let group = FactKey::of(owner);
            let details = self.catalog.list::<OwnerDetail>(&group)?;
            let is_kept = |row: &OwnerDetail| matches!(row.detail, Detail::Day(day) if !days.contains(&day));
            let lives_on = details.iter().any(is_kept);
            for row in &details {
                if let (false, Detail::Process(process)) = (lives_on, &row.detail) {
                    keys.extend(self.process_rows(owner, process)?.into_iter().map(|row| row.key));
                }
                if !lives_on || matches!(row.detail, Detail::Day(_)) && !is_kept(row) {
                    keys.push(key_of(row));
                }
            }
            let process_days = self.catalog.list::<ProcessDay>(&group)?;
            keys.extend(process_days.iter().filter(|row| days.contains(&row.day)).map(key_of));
            if !lives_on {
                keys.push(key_of(&KnownOwner { owner: owner.clone(), since: Time::MIN }));
                keys.push(LateWrite::key_of(owner));
                emptied.push(owner.clone());
            }
            day_keys.extend(days.iter().map(|day| key_of(&DayOwner { day: *day, owner: owner.clone() })));
        }
        self.catalog.remove_keys(keys)?;
        // These go last: after a crash they lead retention here again.
        self.catalog.remove_keys(day_keys)?;
        Ok(emptied)
    }

    /// The rows that lead from a process to an owner.
    pub(crate) fn process_rows(&self, owner: &Owner, process: &str) -> Result<Vec<Row>> {
        Ok(self.catalog.list::<ProcessOwner>(&FactKey::of(&process).and(owner))?.iter().map(row_of).collect())
    }

    /// Takes out of an owner's directory the places, processes and routes that no block has any more.
    pub(crate) fn unlist_unused(&self, owner: &Owner) -> Result<()> {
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
        let mut keys = Vec::new();
        for row in self.catalog.remove(&FactKey::of(owner), unused)? {
            if let Detail::Process(process) = row.detail {
                let days = self.catalog.list::<ProcessDay>(&FactKey::of(owner).and(&process))?;
                keys.extend(days.iter().map(key_of));
                keys.extend(self.process_rows(owner, &process)?.into_iter().map(|row| row.key));
            }
        }
        self.catalog.remove_keys(keys)
    }

    /// Removes the links that start from these owners.
    pub fn remove_links(&self, owners: &[Owner]) -> Result<()> {
        let is_gone = |link: &Link| owners.iter().any(|owner| link.starts_from(owner));
        self.catalog.remove(&FactKey::ALL, is_gone).map(drop)
    }

    pub(crate) fn mark_removals(&self, subjects: impl IntoIterator<Item = u64>) -> Result<()> {
        let last = Removal::last_of(&self.catalog, Removal::ANYTHING)?.map_or(0, |removal| removal.number);
        // The clock keeps apart two removals that read the same last number.
        let number = (last + 1).max(Time::now().millis() as u64);
        let marks = subjects.into_iter().map(|subject| row_of(&Removal { subject, number }));
        self.catalog.put_rows(marks.collect(), false)?;
        self.catalog.put(&Removal { subject: Removal::ANYTHING, number })
    }
}
