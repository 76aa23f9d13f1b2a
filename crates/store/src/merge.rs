//! Joins the small blocks that frequent commits leave behind, and later deletes them.
//!
//! Any number of servers may do this at once, beside writers and readers: a merged block is just
//! another block that holds every record in its range.

use std::{collections::BTreeSet, mem, time::Duration};

use logvane_model::Time;
use serde::{Deserialize, Serialize};

use crate::{
    BlockBuilder, Fact, FactKey, Result, Rows, Store,
    block::{Block, BlockKey, FULL_BYTES, Listed, Part, Summary, hash_of, visible_parts},
    catalog::DayOwner,
    engine::Space,
    remove::Removal,
    search::LateWrite,
    stretches::Stretches,
};

/// Bodies fetched for one merge.
const MOST_PARTS: usize = 1024;
/// Merges share their reads and their durable write up to this size, since most are tiny.
const ROUND_TRIP_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug)]
pub struct MergeRules {
    /// How many small blocks of a busy stream are worth a merge.
    pub enough_blocks: usize,
    /// A stream with no new block for this long has all its small ones merged.
    pub quiet: Duration,
    /// How long merged blocks stay, for a scan that began before the merge and is no snapshot.
    pub grace: Duration,
}

impl Default for MergeRules {
    fn default() -> Self {
        Self { enough_blocks: 8, quiet: Duration::from_secs(300), grace: Duration::from_secs(60) }
    }
}

/// At this time, no day before `first_day` had blocks to merge.
#[derive(Serialize, Deserialize)]
struct MergedUntil {
    time: Time,
    first_day: u32,
}

impl Fact for MergedUntil {
    const KIND: &'static str = "merged";

    fn key(&self) -> FactKey {
        FactKey::ALL
    }
}

impl Store {
    /// Makes the next rounds look at what earlier processes may have left unmerged.
    pub fn review_for_merging(&self) -> Result<()> {
        let Some(MergedUntil { time, first_day }) = self.catalog.get(&FactKey::ALL)? else {
            return self.review_all_for_merging();
        };
        let late =
            self.catalog.list::<LateWrite>(&FactKey::ALL)?.into_iter().filter(|late| late.time >= time);
        let late = BTreeSet::from_iter(late.map(|late| late.owner));
        let days = self.catalog.list_from::<DayOwner>(&FactKey::ALL.number(if late.is_empty() {
            first_day.into()
        } else {
            0
        }))?;
        let days = days.iter().map(|row| (hash_of(&row.owner), row.day));
        self.unmerged.lock().extend(days.filter(|(owner, day)| *day >= first_day || late.contains(owner)));
        Ok(())
    }

    /// Saves the next process from looking at the days that are done. Call it after a round.
    pub fn remember_merged(&self) -> Result<()> {
        let time = Time::now();
        // Another server may still be merging yesterday.
        let waiting = self.unmerged.lock().iter().map(|(_, day)| *day).min();
        let first_day = waiting.unwrap_or(u32::MAX).min(time.day().saturating_sub(1));
        self.catalog.put(&MergedUntil { time, first_day })
    }

    /// Makes the next rounds look at every owner and day.
    pub fn review_all_for_merging(&self) -> Result<()> {
        let days = self.catalog.list::<DayOwner>(&FactKey::ALL)?;
        self.unmerged.lock().extend(days.iter().map(|row| (hash_of(&row.owner), row.day)));
        Ok(())
    }

    /// One round over the owners and days that may have small blocks, until `stop` says so.
    pub fn merge(&self, rules: &MergeRules, stop: impl Fn() -> bool) -> Result<()> {
        let mut waiting = mem::take(&mut *self.unmerged.lock());
        let outcome =
            if waiting.is_empty() { Ok(Vec::new()) } else { self.merge_round(&waiting, rules, stop) };
        for settled in outcome.iter().flatten() {
            waiting.remove(settled);
        }
        self.unmerged.lock().append(&mut waiting);
        outcome.map(drop)
    }

    /// Returns the owners and days where nothing is left to do.
    fn merge_round(
        &self,
        waiting: &BTreeSet<(u64, u32)>,
        rules: &MergeRules,
        stop: impl Fn() -> bool,
    ) -> Result<Vec<(u64, u32)>> {
        let removal = Removal::last_of(&self.catalog, Removal::ANYTHING)?;
        // Read before any listing: a block below this point is then sure to be listed.
        let durable = Stretches::read(&self.catalog)?;
        self.relist_sources(durable.sources(), &removal)?;
        let (mut work, mut settled) = (Work::default(), Vec::new());
        for &(owner, day) in waiting.iter().take_while(|_| !stop()) {
            let blocks = self.list_owner_blocks(owner, day)?;
            let none_waits = work.find_replaced(blocks.clone(), rules.grace);
            if work.find_groups(blocks, &durable, rules) && none_waits {
                settled.push((owner, day));
            }
            if work.replaced.len() + work.groups.iter().map(Vec::len).sum::<usize>() >= MOST_PARTS {
                self.carry_out(mem::take(&mut work), &removal)?;
            }
        }
        self.carry_out(work, &removal).map(|()| settled)
    }

    fn carry_out(&self, Work { replaced, mut groups }: Work, removal_before: &Option<Removal>) -> Result<()> {
        self.delete_keys(replaced)?;
        groups.sort_by_key(|parts| parts[0].block.key.day());
        let (mut together, mut bytes, mut parts) = (Vec::new(), 0, 0);
        for group in groups {
            bytes += group.iter().map(bytes_of).sum::<usize>();
            parts += group.len();
            together.push(group);
            if bytes >= ROUND_TRIP_BYTES || parts >= MOST_PARTS {
                self.join(&mem::take(&mut together), removal_before)?;
                (bytes, parts) = (0, 0);
            }
        }
        self.join(&together, removal_before)
    }

    /// Stores one block in place of each group of neighbouring parts, which come in the order of their positions.
    fn join(&self, groups: &[Vec<Part>], removal_before: &Option<Removal>) -> Result<()> {
        let (_no_marking, mut blocks) = (self.intake.marking.read(), Vec::new());
        for groups in groups.chunk_by(|a, b| a[0].block.key.day() == b[0].block.key.day()) {
            let keys = Vec::from_iter(groups.iter().flatten().map(|part| part.block.key.to_bytes()));
            let mut bodies = self.engine.bodies(Space::Day(groups[0][0].block.key.day()), &keys)?.into_iter();
            // A body that is gone was merged by another server. A damaged one stays, and is reported.
            blocks.extend(
                groups.iter().filter_map(|parts| joined(parts, bodies.by_ref().take(parts.len()).collect())),
            );
        }
        self.store_rewritten(blocks, removal_before)
    }

    /// Stores blocks that were made from stored ones, which were read after `removal_before`.
    pub(crate) fn store_rewritten(&self, blocks: Vec<Block>, removal_before: &Option<Removal>) -> Result<()> {
        let (keys, rows): (Vec<_>, Vec<_>) =
            blocks.into_iter().map(|block| (block.key, block.into_row())).unzip();
        if rows.is_empty() {
            return Ok(());
        }
        self.engine.put_merged(rows)?;

        // What was forgotten meanwhile must not come back.
        if Removal::last_of(&self.catalog, Removal::ANYTHING)? == *removal_before {
            return Ok(());
        }
        let subjects = |key: &BlockKey| [key.stream.owner, key.source.0, key.day().into()];
        for subject in BTreeSet::from_iter(keys.iter().flat_map(subjects)) {
            if Removal::last_of(&self.catalog, subject)?
                .is_some_and(|removal| removal.is_after(removal_before))
            {
                let forgotten =
                    Vec::from_iter(keys.iter().filter(|key| subjects(key).contains(&subject)).copied());
                let spaces = Vec::from_iter(forgotten.iter().map(|key| Space::Day(key.day())));
                self.delete_keys(forgotten)?;
                self.engine.purge(&spaces)?;
            }
        }
        Ok(())
    }

    pub(crate) fn delete_keys(&self, mut keys: Vec<BlockKey>) -> Result<()> {
        keys.sort_by_key(BlockKey::day);
        keys.chunk_by(|a, b| a.day() == b.day()).try_for_each(|keys| {
            self.engine.delete(Space::Day(keys[0].day()), keys.iter().map(|key| key.to_bytes()).collect())
        })
    }
}

/// What is due for several owners, which then share their reads and their durable writes.
#[derive(Default)]
struct Work {
    replaced: Vec<BlockKey>,
    groups: Vec<Vec<Part>>,
}

impl Work {
    /// Adds the blocks that lie strictly inside a merged one. Says whether none has to wait.
    fn find_replaced(&mut self, mut blocks: Vec<Listed>, grace: Duration) -> bool {
        blocks.sort_unstable_by_key(|block| block.key.series());
        let mut none_waits = true;
        for series in blocks.chunk_by(|a, b| a.key.series() == b.key.series()) {
            let merged: Vec<_> =
                series.iter().filter(|block| block.summary.is_some_and(|s| s.merged)).collect();
            for block in series {
                let holders =
                    merged.iter().filter(|outer| outer.key.holds(&block.key) && !block.key.holds(&outer.key));
                match holders.filter_map(|outer| outer.summary).map(age).max() {
                    Some(age) if age >= grace => self.replaced.push(block.key),
                    Some(_) => none_waits = false,
                    None => {}
                }
            }
        }
        none_waits
    }

    /// Adds the groups that are worth joining now. Says whether no small blocks are neighbours.
    fn find_groups(&mut self, blocks: Vec<Listed>, durable: &Stretches, rules: &MergeRules) -> bool {
        let mut parts = visible_parts(blocks);
        parts.reverse();
        let joinable = |a: &Part, b: &Part| {
            let small = |part: &Part| bytes_of(part) < FULL_BYTES / 2;
            a.block.key.series() == b.block.key.series() && small(a) && small(b)
        };
        let mut is_settled = true;
        for neighbours in parts.chunk_by(joinable).filter(|neighbours| neighbours.len() > 1) {
            is_settled = false;
            // HBase may store any subset of a batch, and a merge across a hole would hide the retry.
            for run in neighbours.chunk_by(|a, b| durable.has_together(&a.block.key, &b.block.key)) {
                self.groups.extend(groups(run, rules).into_iter().map(<[Part]>::to_vec));
            }
        }
        is_settled
    }
}

/// Cuts a run of small parts into groups that are worth joining now.
fn groups<'a>(mut run: &'a [Part], rules: &MergeRules) -> Vec<&'a [Part]> {
    let mut groups = Vec::new();
    let quiet = run.iter().filter_map(|part| part.block.summary).all(|summary| age(summary) >= rules.quiet);
    loop {
        let mut bytes = 0;
        let fills = |(index, part): (usize, &Part)| {
            bytes += bytes_of(part);
            index > 0 && (bytes >= FULL_BYTES || index + 1 == MOST_PARTS)
        };
        let Some(last) = run.iter().enumerate().position(fills) else { break };
        groups.extend(run.split_off(..=last));
    }
    // Leaving out a block that outweighs all that follow it bounds how often a record is rewritten.
    while !quiet
        && run.split_first().is_some_and(|(first, rest)| bytes_of(first) > rest.iter().map(bytes_of).sum())
    {
        run = &run[1..];
    }
    if run.len() >= if quiet { 2 } else { rules.enough_blocks.max(2) } {
        groups.push(run);
    }
    groups
}

fn joined(parts: &[Part], bodies: Vec<Option<Vec<u8>>>) -> Option<Block> {
    let mut builder = None;
    for (index, (part, body)) in parts.iter().zip(bodies).enumerate() {
        let rows = Rows::decode(body?).ok().filter(|rows| rows.key() == part.block.key)?;
        // The last block goes in whole, since the new one answers for all of its range.
        let positions =
            if index + 1 == parts.len() { part.positions.start..u64::MAX } else { part.positions.clone() };
        let builder = builder.get_or_insert_with(|| BlockBuilder::new(rows.stream.clone(), rows.source));
        builder.append(&rows, &positions).ok()?;
    }
    let mut block = Block::seal(builder?).ok()?;
    block.summary.merged = true;
    Some(block)
}

fn bytes_of(part: &Part) -> usize {
    part.block.summary.map_or(FULL_BYTES, |summary| summary.bytes as usize)
}

fn age(summary: Summary) -> Duration {
    Duration::from_millis((Time::now().millis() - summary.written).try_into().unwrap_or(0))
}
