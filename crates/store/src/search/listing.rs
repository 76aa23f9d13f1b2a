//! Finds the blocks that a search must look at, from their summaries, and opens them.

use std::{collections::BTreeSet, ops::Range};

use logvane_model::{Notice, Time};
use rayon::prelude::*;

use super::{OwnerScope, Search, Window, overlap};
use crate::{
    Destination, Result, Rows, SourceKind, Store, StoreError, StreamId,
    block::{BlockKey, Damaged, Listed, visible_parts},
    engine::{Space, prefix_range},
};

/// With more streams than this, one scan of the whole owner costs less than a scan of each.
const SEPARATE_SCANS: usize = 4;

/// Owners that are listed whole are listed in about this many groups, side by side.
const OWNER_GROUPS: usize = 16;

/// Blocks that are open at once are at most about this large together.
pub(super) const WAVE_BYTES: u64 = 16 << 20;
const WAVE_BLOCKS: usize = 512;
/// One call to the engine fetches about this much, so that fetching and searching overlap.
const FETCH_BYTES: u64 = 8 << 20;

/// How often a search lists again because a merge deleted a block that it was about to open.
const ATTEMPTS: usize = 4;

/// A block that may hold matching records.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub block: Listed,
    pub window: Window,
}

impl Candidate {
    pub fn damage(&self) -> Notice {
        let records = self.block.summary.map_or(0, |summary| summary.counts.total());
        Notice::DamagedBlock { records, from: self.block.earliest(), to: self.block.key.latest }
    }
}

/// Why one pass of a search ended early.
pub(super) enum Interrupted {
    BlockGone,
    Failed(StoreError),
}

impl From<StoreError> for Interrupted {
    fn from(error: StoreError) -> Self {
        Self::Failed(error)
    }
}

/// One attempt at a search.
pub(crate) struct Pass<'a> {
    pub store: &'a Store,
    pub search: &'a Search,
    /// Before this moment the Flume table answers for the runs that it has.
    pub change_over: Option<Time>,
    /// On the last attempt a block that is listed but has no body counts as damaged.
    is_last: bool,
}

impl Store {
    pub(super) fn in_passes<T>(
        &self,
        search: &Search,
        mut run: impl FnMut(&Pass<'_>) -> Result<T, Interrupted>,
    ) -> Result<T> {
        let uses_flume = search.scope.iter().any(|owner| !owner.flume_streams.is_empty());
        let change_over = if uses_flume { self.change_over()? } else { None };
        let mut attempt = 0;
        loop {
            attempt += 1;
            match run(&Pass { store: self, search, change_over, is_last: attempt >= ATTEMPTS }) {
                Ok(answer) => return Ok(answer),
                Err(Interrupted::Failed(error)) => return Err(error),
                Err(Interrupted::BlockGone) => {}
            }
        }
    }

    pub(crate) fn list_blocks(&self, day: u32, keys: Range<Vec<u8>>) -> Result<Vec<Listed>> {
        Ok(self.engine.scan(Space::Day(day), keys)?.into_iter().filter_map(Listed::from_entry).collect())
    }

    pub(crate) fn list_owner_blocks(&self, owner: u64, day: u32) -> Result<Vec<Listed>> {
        self.list_blocks(day, prefix_range(&BlockKey::owner_prefix(owner, day)))
    }
}

impl Pass<'_> {
    /// The days that have blocks in the scope and within `times`, oldest first.
    pub fn days(&self, times: &Range<Time>) -> BTreeSet<u32> {
        let wanted = times.start.day()..=times.end.day();
        let days = self.search.scope.iter().flat_map(|owner| &owner.days).copied();
        days.filter(|day| wanted.contains(day)).collect()
    }

    pub(super) fn candidates(&self, day: u32, times: &Range<Time>) -> Result<Vec<Candidate>> {
        Ok(self.newest_candidates(day, times, None)?.0)
    }

    /// Lists only the `newest` blocks of each stream where that saves work, and also returns the time
    /// from which nothing is left out. The candidates' windows start no earlier.
    ///
    /// A block that overrides a record reaches at least to that record's time, so the overlap rule
    /// needs no block that ends before the window.
    pub(super) fn newest_candidates(
        &self,
        day: u32,
        times: &Range<Time>,
        newest: Option<usize>,
    ) -> Result<(Vec<Candidate>, Time)> {
        let (mut by_stream, mut whole) = (Vec::new(), Vec::new());
        for owner in self.search.scope.iter().filter(|owner| owner.days.contains(&day)) {
            let is_narrow = owner.places.as_ref().is_some_and(|places| places.len() <= SEPARATE_SCANS);
            if is_narrow { &mut by_stream } else { &mut whole }.push(owner);
        }
        let lists = by_stream.par_iter().map(|owner| self.list_streams(owner, day, times.start, newest));
        let (lists, starts): (Vec<_>, Vec<_>) = lists.collect::<Result<_>>()?;
        let from = starts.into_iter().max().unwrap_or(times.start);
        whole.sort_by_key(|scope| scope.owner);
        let groups =
            whole.par_chunks(whole.len() / OWNER_GROUPS + 1).map(|group| self.list_owners(group, day));
        let groups: Vec<_> = groups.collect::<Result<_>>()?;

        let listed =
            by_stream.into_iter().zip(lists).chain(whole.into_iter().zip(groups.into_iter().flatten()));
        let candidates = listed.flat_map(|(owner, blocks)| self.choose(owner, blocks, &(from..times.end)));
        Ok((candidates.collect(), from))
    }

    fn list_streams(
        &self,
        scope: &OwnerScope,
        day: u32,
        since: Time,
        newest: Option<usize>,
    ) -> Result<(Vec<Listed>, Time)> {
        self.search.cancel.check()?;
        let (mut blocks, mut from) = (Vec::new(), since);
        for place in scope.places.iter().flatten() {
            let keys = StreamId { owner: scope.owner, place: *place }.keys(day, since.max(scope.times.start));
            let Some(limit) = newest else {
                blocks.extend(self.store.list_blocks(day, keys)?);
                continue;
            };
            let entries = self.store.engine.scan_back(Space::Day(day), keys, limit)?;
            let is_cut = entries.len() == limit;
            blocks.extend(entries.into_iter().filter_map(Listed::from_entry));
            if let Some(oldest) = blocks.last().filter(|_| is_cut) {
                from = from.max(oldest.key.latest.plus_millis(1));
            }
        }
        Ok((blocks, from))
    }

    fn list_owners(&self, scopes: &[&OwnerScope], day: u32) -> Result<Vec<Vec<Listed>>> {
        self.search.cancel.check()?;
        let keys = |scope: &&OwnerScope| prefix_range(&BlockKey::owner_prefix(scope.owner, day));
        let lists = self.store.engine.scan_each(Space::Day(day), &Vec::from_iter(scopes.iter().map(keys)))?;
        let in_scope = |(entries, scope): (Vec<_>, &&OwnerScope)| {
            let is_wanted = |block: &Listed| {
                scope.places.as_ref().is_none_or(|set| set.contains(&block.key.stream.place))
            };
            entries.into_iter().filter_map(Listed::from_entry).filter(is_wanted).collect()
        };
        Ok(lists.into_iter().zip(scopes).map(in_scope).collect())
    }

    fn choose(&self, scope: &OwnerScope, blocks: Vec<Listed>, times: &Range<Time>) -> Vec<Candidate> {
        let times = &overlap(times, &scope.times);
        let in_flume_table: Vec<_> = scope.flume_streams.iter().map(StreamId::of).collect();
        let candidates = visible_parts(blocks).into_iter().filter_map(|part| {
            let BlockKey { stream, source, latest, .. } = part.block.key;
            let copied_by_flume = SourceKind::Kafka.has(source) && in_flume_table.contains(&stream);
            let since = self.change_over.filter(|_| copied_by_flume).unwrap_or(Time::MIN);
            let window = Window {
                times: overlap(times, &(part.block.earliest().max(since)..latest.plus_millis(1))),
                positions: overlap(&part.positions, &self.search.positions_of(source)),
            };
            let ruled_out = window.times.is_empty()
                || window.positions.is_empty()
                || part.block.summary.is_some_and(|summary| self.search.matcher.rules_out(&summary));
            (!ruled_out).then_some(Candidate { block: part.block, window })
        });
        candidates.collect()
    }

    /// Opens blocks of one day side by side, and gives each one's matching rows to `read`.
    pub(super) fn open<T: Send>(
        &self,
        day: u32,
        wave: &[Candidate],
        read: impl Fn(Rows, Vec<u32>, &Window) -> Result<T, Damaged> + Sync,
    ) -> Result<Vec<Result<T, Damaged>>, Interrupted> {
        let mut fetches = Vec::new();
        let mut rest = wave;
        while !rest.is_empty() {
            fetches.extend(rest.split_off(..wave_len(rest, FETCH_BYTES)));
        }
        let opened = fetches.into_par_iter().map(|fetch| {
            self.search.cancel.check()?;
            let keys: Vec<_> = fetch.iter().map(|candidate| candidate.block.key.to_bytes()).collect();
            let bodies = self.store.engine.bodies(Space::Day(day), &keys)?;
            if !self.is_last && bodies.contains(&None) {
                return Err(Interrupted::BlockGone);
            }
            let opened = bodies.into_par_iter().zip(fetch).map(|(body, candidate)| {
                let rows = Rows::decode(body.ok_or(Damaged)?)?.treated(self.store.secrets())?;
                if rows.key() != candidate.block.key {
                    return Err(Damaged);
                }
                let selected = self.search.select(&rows, &candidate.window)?;
                read(rows, selected, &candidate.window)
            });
            Ok(opened.collect::<Vec<_>>())
        });
        Ok(opened.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }
}

/// How many of the first candidates to open together, given a budget in bytes.
pub(super) fn wave_len(candidates: &[Candidate], budget: u64) -> usize {
    let mut bytes = 0;
    let fits = |candidate: &&Candidate| {
        let has_room = bytes < budget;
        bytes += candidate.block.summary.map_or(budget, |summary| summary.bytes);
        has_room
    };
    candidates.iter().take(WAVE_BLOCKS).take_while(fits).count()
}
