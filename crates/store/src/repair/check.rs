//! Reads every block of a store. Those that are lost leave it, and the others get the rows that lead to them.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map},
    mem,
    sync::Arc,
};

use logvane_model::{SourceId, Time};
use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::{Finding, Report, was_forgotten};
use crate::{
    Engine, FactKey, Result, Search, Source, Store,
    block::{Block, Listed, hash_of, visible_parts},
    catalog::{DayOwner, row_of},
    engine::{Entry, Row, Space},
    intake::directory_rows,
    remove::OwnerDays,
    search::is_digest_key,
    stretches::Hole,
};

/// Rows are read this many at a time.
const PAGE_ROWS: usize = 64;
/// Rows of the directory are gathered up to this many, since most blocks lead to the same ones.
const GATHERED_ROWS: usize = 50_000;
/// Starts the catalog key under which a shared engine keeps a damaged row.
const REPLACED: &[u8] = b"replaced/";

pub(super) fn check(engine: Arc<dyn Engine>, report: &mut Report) -> Result<()> {
    check_facts(&*engine, report)?;
    let store = Store::on(engine)?;
    let mut check = Check { store: &store, report, found: Found::default() };
    // HBase keeps all days together, so any one of them leads to all.
    let days = store.disk()?.map_or(vec![0], |disk| disk.days.into_keys().collect());
    for day in days {
        in_pages(&*store.engine, Space::Day(day), |entries| check.page(Space::Day(day), entries))?;
    }
    check.finish()
}

fn in_pages(engine: &dyn Engine, space: Space, mut take: impl FnMut(Vec<Entry>) -> Result<()>) -> Result<()> {
    let mut end = vec![u8::MAX; 64];
    loop {
        let mut entries = engine.scan_back(space, Vec::new()..end.clone(), PAGE_ROWS)?;
        entries.retain(|(key, _)| *key < end);
        let Some((last, _)) = entries.last() else { return Ok(()) };
        end = last.clone();
        take(entries)?;
    }
}

fn check_facts(engine: &dyn Engine, report: &mut Report) -> Result<()> {
    let mut damaged = Vec::new();
    in_pages(engine, Space::Catalog, |entries| {
        for (key, head) in entries {
            if !key.starts_with(REPLACED) && serde_json::from_slice::<IgnoredAny>(&head).is_err() {
                keep(engine, report, (&key, head), None)?;
                damaged.push(key);
            }
        }
        Ok(())
    })?;
    if !damaged.is_empty() {
        report.add(Finding::LostFacts { rows: damaged.len() as u64 });
    }
    engine.delete(Space::Catalog, damaged)
}

/// The embedded engine has kept the whole file by now.
fn keep(
    engine: &dyn Engine,
    report: &mut Report,
    row: (&[u8], Vec<u8>),
    body: Option<Vec<u8>>,
) -> Result<()> {
    if !engine.is_shared() {
        return Ok(());
    }
    report.add(Finding::Kept { place: "the table's rows that start with creplaced/".into() });
    engine.put(vec![Row { space: Space::Catalog, key: [REPLACED, row.0].concat(), head: row.1, body }])
}

struct Check<'a> {
    store: &'a Store,
    report: &'a mut Report,
    found: Found,
}

#[derive(Default)]
struct Found {
    directory: BTreeMap<Vec<u8>, Row>,
    relisted: usize,
    sources: BTreeSet<SourceId>,
    /// For each owner, day and source, whether its blocks are left over from a removal.
    is_forgotten: BTreeMap<(u64, u32, SourceId), bool>,
    lost: Vec<Listed>,
    forgotten: Vec<Listed>,
    digests: BTreeMap<Space, Vec<Vec<u8>>>,
}

impl Check<'_> {
    fn page(&mut self, space: Space, entries: Vec<Entry>) -> Result<()> {
        let (engine, found) = (&*self.store.engine, &mut self.found);
        let bodies = engine.bodies(space, &Vec::from_iter(entries.iter().map(|(key, _)| key.clone())))?;
        let blocks: Vec<_> = bodies.par_iter().map(|body| Block::from_body(body.clone()?).ok()).collect();
        for (((key, head), body), block) in entries.into_iter().zip(bodies).zip(blocks) {
            if is_digest_key(&key) {
                // It may count what is lost, and can be made again.
                found.digests.entry(space).or_default().push(key);
                continue;
            }
            let Some(listed) = Listed::from_entry((key.clone(), head.clone())) else { continue };
            let Some(block) = block.filter(|block| block.key == listed.key) else {
                // Otherwise a server has merged it meanwhile.
                if engine.head(space, &key)?.is_some() {
                    keep(engine, self.report, (&key, head), body)?;
                    found.lost.push(listed);
                }
                continue;
            };
            let group = (block.key.stream.owner, block.key.day(), block.key.source);
            let is_forgotten = match found.is_forgotten.entry(group) {
                btree_map::Entry::Occupied(known) => *known.get(),
                btree_map::Entry::Vacant(slot) => *slot.insert(was_forgotten(&self.store.catalog, &block)?),
            };
            if is_forgotten {
                found.forgotten.push(listed);
                continue;
            }
            found.sources.insert(block.key.source);
            found.directory.extend(directory_rows(&block).into_iter().map(|row| (row.key.clone(), row)));
            if listed.summary.is_none_or(|summary| summary.counts != block.summary.counts) {
                engine.put(vec![block.into_row()])?;
                found.relisted += 1;
            }
        }
        if found.directory.len() > GATHERED_ROWS { self.write_directory() } else { Ok(()) }
    }

    fn write_directory(&mut self) -> Result<()> {
        let rows = mem::take(&mut self.found.directory).into_values();
        self.found.relisted += self.store.catalog.put_missing(rows)?;
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.write_directory()?;
        let (store, Found { lost, forgotten, sources, relisted, digests, .. }) =
            (self.store, mem::take(&mut self.found));
        digests.into_iter().try_for_each(|(space, keys)| store.engine.delete(space, keys))?;
        store.outdate_digests()?;
        let rows = (relisted + store.list_sources(&Vec::from_iter(sources))?) as u64;
        if rows > 0 {
            self.report.add(Finding::Relisted { rows });
        }
        let hole = |block: &Listed| {
            let positions = block.key.first..block.key.end.position.saturating_add(1);
            row_of(&Hole { source: block.key.source, positions })
        };
        store.catalog.put_rows(lost.iter().map(hole).collect(), false)?;
        let doomed = Vec::from_iter(lost.iter().chain(&forgotten).map(|block| block.key));
        if !doomed.is_empty() {
            store.delete_keys(doomed.clone())?;
            store.engine.purge(&Vec::from_iter(doomed.iter().map(|key| Space::Day(key.day()))))?;
            store.unmark_after_loss(
                &lost.iter().map(|block| (block.key.stream.owner, block.key.day())).collect(),
            )?;
            self.unlist_emptied(&doomed.iter().map(|key| (key.stream.owner, key.day())).collect())?;
        }
        let lost = self.name_losses(lost)?;
        let records = store.tally(&Search::of(store.everything()?), None, 0)?.total().total();
        self.report.add(Finding::Summary { records, lost });
        Ok(())
    }

    fn unlist_emptied(&self, touched: &BTreeSet<(u64, u32)>) -> Result<()> {
        let mut emptied = OwnerDays::new();
        for DayOwner { day, owner } in self.store.catalog.list(&FactKey::ALL)? {
            let hash = hash_of(&owner);
            if touched.contains(&(hash, day)) && self.store.list_owner_blocks(hash, day)?.is_empty() {
                emptied.entry(owner).or_default().insert(day);
            }
        }
        self.store.unlist_days(&emptied)?;
        self.store.mark_removals([])
    }

    /// Returns how many records are lost: those of the lost blocks, less what other blocks have of them.
    fn name_losses(&mut self, lost: Vec<Listed>) -> Result<u64> {
        let records_of = |block: &Listed| block.summary.map_or(0, |summary| summary.counts.total());
        let mut losses = BTreeMap::<_, (u64, Time, Time)>::new();
        for block in visible_parts(lost).into_iter().map(|part| part.block) {
            let (key, day) = (block.key, block.key.day());
            let mut others = self.store.list_blocks(day, key.stream.keys(day, block.earliest()))?;
            others.retain(|other| other.key.source == key.source);
            if others.iter().any(|other| other.key.holds(&key)) {
                continue;
            }
            others.retain(|other| key.holds(&other.key));
            let saved: u64 = visible_parts(others).iter().map(|part| records_of(&part.block)).sum();
            if saved == 0 || saved < records_of(&block) {
                let (records, from, to) =
                    losses.entry((key.source, day)).or_insert((0, Time::MAX, Time::MIN));
                *records += records_of(&block) - saved;
                (*from, *to) = (block.earliest().min(*from), key.latest.max(*to));
            }
        }
        for (&(source, _), &(records, from, to)) in &losses {
            let known = self.store.catalog.get::<Source>(&FactKey::ALL.number(source.0))?;
            let name = known.map_or_else(|| source.to_string(), |known| known.name);
            self.report.add(Finding::Lost { source, name, records, from, to });
        }
        Ok(losses.values().map(|(records, ..)| records).sum())
    }
}
