//! One page of a search: the best few records in the one order, in bounded memory.
//!
//! Blocks are opened nearest first, and only while they can still beat the worst record kept.

use std::{cmp::Ordering, collections::BTreeMap, ops::Range, time::Instant};

use logvane_model::{Notice, Order, RecordId, Time, limits};

use super::{
    Found, Hit, Search, hits,
    listing::{Candidate, Interrupted, Pass, WAVE_BYTES, wave_len},
    overlap,
};
use crate::{Result, Rows, Store, block::Damaged};

/// Most pages need one block, so the first wave is small.
const FIRST_WAVE_BYTES: u64 = 256 << 10;
/// Over the network a round trip costs more than a few blocks do, and a topic has several partitions.
const FIRST_REMOTE_WAVE_BYTES: u64 = 3 << 20;
/// The first listing of a stream is short, so a long history costs a newest page nothing.
const FIRST_LISTING_BLOCKS: usize = 16;

/// The records nearest to a cursor that have been offered so far.
pub(crate) struct Best {
    pub order: Order,
    pub limit: usize,
    cursor: Option<RecordId>,
    hits: BTreeMap<RecordId, Hit>,
    bytes: usize,
    /// The nearest record that did not fit. Nothing beyond it is of interest.
    cut: Option<RecordId>,
    /// The cut that the deadline made, and the cursor that goes on from it.
    pause: Option<(RecordId, RecordId)>,
}

impl Best {
    fn compare(&self, a: &RecordId, b: &RecordId) -> Ordering {
        if self.order == Order::Asc { a.cmp(b) } else { b.cmp(a) }
    }

    fn wants(&self, id: &RecordId) -> bool {
        self.cursor.is_none_or(|cursor| self.compare(&cursor, id).is_lt())
            && self.cut.is_none_or(|cut| self.compare(id, &cut).is_lt())
    }

    /// The times at which a record can still get in.
    pub fn times(&self, search: &Search) -> Range<Time> {
        let (oldest, newest) = match self.order {
            Order::Asc => (self.cursor, self.cut),
            Order::Desc => (self.cut, self.cursor),
        };
        // Neither end is wanted itself, which can rule out its whole millisecond.
        let start = |id: RecordId| id.time.plus_millis((id == RecordId::last_at(id.time)).into());
        let end = |id: RecordId| id.time.plus_millis((id != RecordId::first_at(id.time)).into());
        let open = oldest.map_or(Time::MIN, start)..newest.map_or(Time::MAX, end);
        overlap(&open, &search.times)
    }

    /// Past the deadline, ends the page before `unread`, the nearest time that is not searched yet.
    /// It does so only if the next page then starts further on.
    pub fn pause_if_late(&mut self, search: &Search, unread: Time) {
        let (cut, next) = match self.order {
            Order::Asc => (RecordId::first_at(unread), RecordId::last_at(unread.plus_millis(-1))),
            Order::Desc => (RecordId::last_at(unread), RecordId::first_at(unread.plus_millis(1))),
        };
        let is_late = search.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late && self.wants(&cut) && self.wants(&next) && search.times.contains(&next.time) {
            (self.cut, self.pause) = (Some(cut), Some((cut, next)));
            self.trim();
        }
    }

    /// Takes the best of some blocks' matching rows, and says for each block whether it could be read.
    /// Only the rows that get in become records, so most blocks never unpack their text.
    pub fn offer(&mut self, blocks: &[(&Rows, &[u32])]) -> Vec<Result<(), Damaged>> {
        let mut offered = Vec::new();
        for (block, (rows, selected)) in blocks.iter().enumerate() {
            let Ok(id_of) = rows.ids() else { continue };
            // From the end that is likely nearer, so that the cut soon turns the rest away.
            for step in 0..selected.len() {
                let row = selected[if self.order == Order::Asc { step } else { selected.len() - 1 - step }];
                if self.wants(&id_of(row)) {
                    offered.push((id_of(row), block, row));
                    if offered.len() > self.limit.saturating_mul(2) {
                        self.shorten(&mut offered);
                    }
                }
            }
        }
        self.shorten(&mut offered);
        let mut chosen = vec![Vec::new(); blocks.len()];
        offered.into_iter().for_each(|(_, block, row)| chosen[block].push(row));
        let taken = blocks.iter().zip(chosen).map(|((rows, _), chosen)| {
            rows.ids().map(drop)?;
            for hit in hits(rows, chosen)? {
                self.bytes += bytes_of(&hit);
                self.hits.insert(hit.record.id, hit);
            }
            Ok(())
        });
        let taken = taken.collect();
        self.trim();
        taken
    }

    fn shorten(&mut self, offered: &mut Vec<(RecordId, usize, u32)>) {
        if offered.len() > self.limit {
            let (_, (cut, ..), _) =
                offered.select_nth_unstable_by(self.limit, |a, b| self.compare(&a.0, &b.0));
            self.cut = Some(*cut);
            offered.truncate(self.limit);
        }
    }

    fn trim(&mut self) {
        loop {
            let too_many =
                self.hits.len() > self.limit || (self.bytes > limits::PAGE_BYTES && self.hits.len() > 1);
            let worst =
                if self.order == Order::Asc { self.hits.keys().next_back() } else { self.hits.keys().next() };
            let Some(worst) = worst.copied().filter(|worst| too_many || !self.wants(worst)) else { return };
            if self.wants(&worst) {
                self.cut = Some(worst);
            }
            self.bytes -= self.hits.remove(&worst).as_ref().map_or(0, bytes_of);
        }
    }

    fn into_found(self, notices: Vec<Notice>) -> Found {
        let mut hits: Vec<_> = self.hits.into_values().collect();
        if self.order == Order::Desc {
            hits.reverse();
        }
        let paused = self.pause.filter(|(cut, _)| self.cut == Some(*cut)).map(|(_, next)| next);
        Found { hits, more: self.cut.is_some(), paused, notices }
    }
}

/// What a record adds to a page, but for its ids.
fn bytes_of(Hit { record, .. }: &Hit) -> usize {
    let fields = [&record.logger, &record.thread, &record.host].into_iter().flatten();
    let entries = record.mdc.iter().flat_map(|(key, value)| [key, value]);
    fields.chain(entries).chain([&record.message]).map(String::len).sum()
}

impl Store {
    /// Up to `limit` matching records that come after `cursor` in the given order.
    pub fn page(
        &self,
        search: &Search,
        order: Order,
        cursor: Option<RecordId>,
        limit: usize,
    ) -> Result<Found> {
        self.in_passes(search, |pass| {
            let mut best =
                Best { order, limit, cursor, hits: BTreeMap::new(), bytes: 0, cut: None, pause: None };
            let mut notices = Vec::new();
            let mut days = Vec::from_iter(pass.days(&best.times(search)));
            if order == Order::Desc {
                days.reverse();
            }
            for (number, day) in days.into_iter().enumerate() {
                if number > 0 {
                    let (start, end) = (Time::start_of_day(day), Time::start_of_day(day + 1));
                    best.pause_if_late(search, if order == Order::Asc { start } else { end.plus_millis(-1) });
                }
                pass.page_of_day(day, &mut best, &mut notices)?;
            }
            if let Some(flume) = &self.flume {
                for stream in pass.flume_streams() {
                    flume.page(stream, pass, &mut best)?;
                }
            }
            Ok(best.into_found(notices))
        })
    }
}

impl Pass<'_> {
    fn page_of_day(&self, day: u32, best: &mut Best, notices: &mut Vec<Notice>) -> Result<(), Interrupted> {
        let mut unread = Time::start_of_day(day)..Time::start_of_day(day + 1);
        // Keys are ordered by a block's latest time, which says nothing about where the oldest rows are.
        let mut newest = (best.order == Order::Desc).then_some(FIRST_LISTING_BLOCKS);
        loop {
            unread = overlap(&best.times(self.search), &unread);
            if unread.is_empty() {
                return Ok(());
            }
            let (candidates, listed_from) = self.newest_candidates(day, &unread, newest)?;
            self.offer_nearest(day, candidates, best, notices)?;
            unread.end = unread.end.min(listed_from);
            newest = newest.map(|blocks| blocks.saturating_mul(8));
        }
    }

    fn offer_nearest(
        &self,
        day: u32,
        mut candidates: Vec<Candidate>,
        best: &mut Best,
        notices: &mut Vec<Notice>,
    ) -> Result<(), Interrupted> {
        match best.order {
            Order::Asc => candidates.sort_unstable_by_key(|candidate| candidate.window.times.start),
            Order::Desc => candidates.sort_unstable_by_key(|candidate| -candidate.window.times.end.millis()),
        }
        let mut rest = &candidates[..];
        let mut budget = if self.store.is_shared() { FIRST_REMOTE_WAVE_BYTES } else { FIRST_WAVE_BYTES };
        loop {
            if let Some(Candidate { window, .. }) = rest.first().filter(|_| rest.len() < candidates.len()) {
                let nearest = if best.order == Order::Asc {
                    window.times.start
                } else {
                    window.times.end.plus_millis(-1)
                };
                best.pause_if_late(self.search, nearest);
            }
            let open = best.times(self.search);
            let useful = |candidate: &Candidate| !overlap(&candidate.window.times, &open).is_empty();
            rest = &rest[..rest.partition_point(useful)];
            if rest.is_empty() {
                return Ok(());
            }
            let wave;
            (wave, rest) = rest.split_at(wave_len(rest, budget));
            budget = WAVE_BYTES.min(budget * 4);

            let opened = self.open(day, wave, |rows, selected, _| {
                if selected.is_empty() {
                    return Ok(None);
                }
                // Unpacked here, where blocks are worked on side by side.
                rows.ids().map(drop)?;
                Ok(Some((rows, selected)))
            })?;
            let readable: Vec<_> =
                opened.iter().flatten().flatten().map(|(rows, selected)| (rows, &selected[..])).collect();
            let mut taken = best.offer(&readable).into_iter();
            for (candidate, opened) in wave.iter().zip(&opened) {
                let was_read =
                    opened.as_ref().is_ok_and(|rows| rows.is_none() || taken.next() == Some(Ok(())));
                // A block that reaches across two listings is opened for each.
                if !was_read && !notices.contains(&candidate.damage()) {
                    notices.push(candidate.damage());
                }
            }
        }
    }

    pub fn flume_streams(&self) -> impl Iterator<Item = &logvane_model::Stream> {
        let included = !self.search.positions_of(crate::FLUME_SOURCE).is_empty();
        self.search.scope.iter().flat_map(|owner| &owner.flume_streams).filter(move |_| included)
    }
}
