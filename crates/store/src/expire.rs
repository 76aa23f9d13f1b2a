//! Dropping whole days, and with them the processes and sources that have no others.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use foldhash::HashSet;
use logvane_model::{Owner, SourceId, Time};

use crate::{
    FactKey, FileCheckpoint, Pin, Progress, Result, Source, SourceKind, Store,
    block::{BlockKey, hash_of},
    catalog::{DayOwner, Detail, OwnerDetail, ProcessDay, key_of, row_of},
    engine::Space,
    remove::{OwnerDays, Removal},
    stretches::Hole,
};

/// Looking for the last write lists the blocks of this many owners' days.
const NEWEST_LISTINGS: usize = 32;

/// The sources that are known to be listed, unless something was removed since.
#[derive(Default)]
pub(crate) struct ListedSources {
    ids: HashSet<SourceId>,
    last_removal: Option<Removal>,
}

impl Store {
    /// The days that have records.
    pub fn days(&self) -> Result<BTreeSet<u32>> {
        let mut days =
            BTreeSet::from_iter(self.catalog.list::<DayOwner>(&FactKey::ALL)?.iter().map(|row| row.day));
        days.extend(self.disk()?.into_iter().flat_map(|disk| disk.days.into_keys()));
        Ok(days)
    }

    /// About when it was last written to, by the clocks of those who wrote. `None` if it never was.
    pub fn last_written(&self) -> Result<Option<Time>> {
        let mut last =
            self.catalog.list::<Source>(&FactKey::ALL)?.iter().map(|source| source.first_seen).max();
        for row in self.catalog.list::<DayOwner>(&FactKey::ALL)?.iter().rev().take(NEWEST_LISTINGS) {
            let blocks = self.list_owner_blocks(hash_of(&row.owner), row.day)?;
            last =
                last.max(blocks.iter().filter_map(|it| Some(Time::from_millis(it.summary?.written))).max());
        }
        Ok(last)
    }

    /// Drops the days that ended before `cutoff`.
    pub fn expire(&self, cutoff: Time) -> Result<()> {
        self.drop_days(0..cutoff.day())
    }

    /// Links stay, since an instance can outlive one of its owners.
    pub fn drop_days(&self, dropped: Range<u32>) -> Result<()> {
        let days = self.days()?.into_iter().filter(|day| dropped.contains(day));
        let mut prefixes = BTreeMap::from_iter(days.map(|day| (day, Vec::new())));
        if prefixes.is_empty() {
            return Ok(());
        }
        let mut expired = OwnerDays::new();
        for DayOwner { day, owner } in self.catalog.list(&FactKey::ALL)? {
            if dropped.contains(&day) {
                prefixes.entry(day).or_default().push(BlockKey::owner_prefix(hash_of(&owner), day));
                expired.entry(owner).or_default().insert(day);
            }
        }
        let sweep = || prefixes.iter().try_for_each(|(day, prefixes)| self.engine.drop_day(*day, prefixes));
        sweep()?;
        let mut ended = Vec::new();
        for owner in expired.keys() {
            for process in self.ended_processes(owner, &dropped)? {
                let mut rows = self.process_rows(owner, &process)?;
                let days = FactKey::of(owner).and(&process);
                rows.push(row_of(&OwnerDetail { owner: hash_of(owner), detail: Detail::Process(process) }));
                ended.push((days, rows));
            }
        }
        self.catalog
            .remove_keys(ended.iter().flat_map(|(_, rows)| rows).map(|row| row.key.clone()).collect())?;
        // The digest of an owner's past went with its first day, and this has it made again.
        self.note_changed(expired.keys().map(|owner| (hash_of(owner), dropped.start)))?;
        self.unlist_days(&expired)?;
        self.mark_removals(prefixes.keys().map(|day| u64::from(*day)))?;
        sweep()?;
        // A writer that finished before the mark takes its process for listed.
        for (days, rows) in ended {
            if !self.catalog.list::<ProcessDay>(&days)?.is_empty() {
                self.catalog.put_rows(rows, true)?;
            }
        }
        self.engine.purge(&Vec::from_iter(prefixes.into_keys().map(Space::Day).chain([Space::Catalog])))
    }

    /// The processes of an owner that logged only on these days.
    fn ended_processes(&self, owner: &Owner, dropped: &Range<u32>) -> Result<BTreeSet<String>> {
        let directory = self.directory(owner)?;
        let rows = self.catalog.list::<ProcessDay>(&FactKey::of(owner))?;
        // An owner that is gone takes them along. On a day that 0.1 wrote, any of them may have logged.
        let described = BTreeSet::from_iter(rows.iter().map(|row| row.day));
        if directory.days.iter().all(|day| dropped.contains(day)) || !directory.days.is_subset(&described) {
            return Ok(BTreeSet::new());
        }
        let mut processes = directory.processes;
        for row in rows.iter().filter(|row| !dropped.contains(&row.day)) {
            processes.remove(&row.process);
        }
        Ok(processes)
    }

    /// Removes all memory of the sources that have no record from `cutoff`'s day on, so that a file can
    /// be imported anew. Those that `is_being_read` picks keep their name and settings.
    pub fn expire_sources(&self, cutoff: Time, is_being_read: impl Fn(&Source) -> bool) -> Result<()> {
        let (mut old_progress, mut has_kept) = (Vec::new(), BTreeMap::new());
        for progress in self.catalog.list::<Progress>(&FactKey::ALL)? {
            let is_kept = progress.days.keys().any(|day| *day >= cutoff.day());
            if !progress.days.is_empty() {
                *has_kept.entry(progress.source).or_default() |= is_kept;
            }
            // Every follower is sent a mark for each source, so those with nothing left must go.
            if !is_kept {
                old_progress.push(key_of(&progress));
            }
        }
        let (mut gone, mut staying) = (BTreeMap::new(), HashSet::default());
        for source in self.catalog.list::<Source>(&FactKey::ALL)? {
            // One with no progress yet may be in the middle of its first reading.
            let is_kept =
                has_kept.get(&source.id).copied().unwrap_or(source.first_seen.day() >= cutoff.day());
            if is_kept || is_being_read(&source) {
                staying.insert(source.id);
            } else {
                gone.insert(source.id, key_of(&source));
            }
        }
        if gone.is_empty() {
            return self.catalog.remove_keys(old_progress);
        }
        // These go first: after a crash the file must not pass for stored.
        self.catalog.remove(&FactKey::ALL, |file: &FileCheckpoint| {
            let sources = || file.bookmarks.iter().map(|bookmark| bookmark.source);
            sources().any(|id| gone.contains_key(&id)) && !sources().any(|id| staying.contains(&id))
        })?;
        self.catalog.remove(&FactKey::ALL, |pin: &Pin| gone.contains_key(&pin.source))?;
        self.catalog.remove(&FactKey::ALL, |hole: &Hole| gone.contains_key(&hole.source))?;
        self.catalog.remove_keys(old_progress.into_iter().chain(gone.into_values()).collect())?;
        // Writers then introduce their sources again.
        self.mark_removals([])?;
        self.engine.purge(&[Space::Catalog])
    }

    /// Lists again the sources that went on after they had expired: a collector names each only once.
    pub(crate) fn relist_sources(
        &self,
        with_progress: impl Iterator<Item = SourceId>,
        last_removal: &Option<Removal>,
    ) -> Result<()> {
        let mut listed = self.listed_sources.lock();
        if listed.last_removal != *last_removal {
            *listed = ListedSources { ids: HashSet::default(), last_removal: last_removal.clone() };
        }
        let unsure = Vec::from_iter(with_progress.filter(|id| !listed.ids.contains(id)));
        if unsure.is_empty() {
            return Ok(());
        }
        listed.ids.extend(self.catalog.list::<Source>(&FactKey::ALL)?.iter().map(|source| source.id));
        let mut unlisted = Vec::new();
        for id in unsure.into_iter().filter(|id| !listed.ids.contains(id)) {
            // One that is being forgotten loses its progress first.
            if !self.catalog.list::<Progress>(&FactKey::ALL.number(id.0))?.is_empty() {
                unlisted.push(id);
            }
        }
        self.list_sources(&unlisted).map(drop)
    }

    /// Gives a row to each of these sources that has none, and says how many those are.
    pub(crate) fn list_sources(&self, ids: &[SourceId]) -> Result<usize> {
        if ids.is_empty() {
            return Ok(0);
        }
        let mut names = BTreeMap::new();
        for file in self.catalog.list::<FileCheckpoint>(&FactKey::ALL)? {
            names.extend(file.bookmarks.iter().map(|bookmark| (bookmark.source, file.labels.name.clone())));
        }
        self.catalog.put_missing(ids.iter().map(|&id| {
            let route = [(SourceKind::Kafka, "kafka"), (SourceKind::Pushed, "http")];
            let route = route.into_iter().find(|(kind, _)| kind.has(id)).map_or("file", |(_, route)| route);
            let name = names.remove(&id).unwrap_or_else(|| format!("{route}:{id}"));
            row_of(&Source { id, name, first_seen: Time::now() })
        }))
    }
}
