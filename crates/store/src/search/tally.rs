//! Counts by stream, level and time. Digests and summaries answer wherever they can; other blocks are opened.

use std::{
    collections::BTreeMap,
    ops::{ControlFlow, Range},
};

use logvane_model::{LevelCounts, Notice, Time};
use rayon::prelude::*;

use super::{
    Search,
    listing::{Candidate, Interrupted, Pass, WAVE_BYTES, wave_len},
};
use crate::{
    Result, Rows, Store, StreamId,
    block::{Damaged, Steps, step_of},
};

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub by_stream: BTreeMap<StreamId, LevelCounts>,
    /// By the start of each step that has records.
    pub by_time: BTreeMap<Time, LevelCounts>,
    /// Covers every record that was counted. It can reach to the ends of their blocks.
    pub times: Option<Range<Time>>,
    /// Counting the Flume table stopped at its limit.
    pub at_least: bool,
    pub notices: Vec<Notice>,
    step_millis: i64,
}

impl Tally {
    pub fn total(&self) -> LevelCounts {
        let mut total = LevelCounts::default();
        self.by_stream.values().for_each(|counts| total += *counts);
        total
    }

    fn add(&mut self, stream: StreamId, steps: Steps) {
        for (times, counts) in steps {
            *self.by_stream.entry(stream).or_default() += counts;
            *self.by_time.entry(step_of(times.start, self.step_millis)).or_default() += counts;
            let known = self.times.get_or_insert(times.clone());
            *known = known.start.min(times.start)..known.end.max(times.end);
        }
    }
}

impl Store {
    /// Counts the matching records, in steps of time from 1970 if a step is given.
    /// At most `flume_rows` are read of each stream in the Flume table, newest first.
    pub fn tally(&self, search: &Search, step_millis: Option<i64>, flume_rows: usize) -> Result<Tally> {
        let mut past = Tally { step_millis: step_millis.unwrap_or(i64::MAX).max(1), ..Tally::default() };
        let mut rest = search.clone();
        let counted = rest.scope.par_iter_mut().map(|scope| self.count_past(scope, search, past.step_millis));
        for (stream, steps) in counted.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            past.add(stream, steps);
        }
        self.in_passes(&rest, |pass| {
            let mut tally = past.clone();
            for day in pass.days(&search.times) {
                pass.tally_day(day, &mut tally)?;
            }
            if let Some(flume) = &self.flume {
                for stream in pass.flume_streams() {
                    let add = |rows: &Rows, selected: &[u32]| {
                        let steps = rows.count_in_steps(selected, &Search::ALL_TIME, tally.step_millis)?;
                        tally.add(StreamId::of(stream), steps);
                        Ok(ControlFlow::Continue(()))
                    };
                    let has_more = flume.visit(stream, pass, flume_rows, add)?;
                    tally.at_least |= has_more;
                }
            }
            Ok(tally)
        })
    }
}

impl Pass<'_> {
    fn tally_day(&self, day: u32, tally: &mut Tally) -> Result<(), Interrupted> {
        // A summary would count the records of a body that is lost.
        let (mut unsettled, trusts_summaries) = (Vec::new(), !self.store.engine.is_damaged(day));
        for candidate in self.candidates(day, &self.search.times)? {
            match self.counts_from_summary(&candidate, tally.step_millis).filter(|_| trusts_summaries) {
                Some(steps) => tally.add(candidate.block.key.stream, steps),
                None => unsettled.push(candidate),
            }
        }
        let mut rest = &unsettled[..];
        while !rest.is_empty() {
            let wave;
            // Each block is dropped as soon as it is counted, so a wave can be long.
            (wave, rest) = rest.split_at(wave_len(rest, 16 * WAVE_BYTES));
            let counted = self.open(day, wave, |rows, selected, window| {
                rows.count_in_steps(&selected, &window.times, tally.step_millis)
            })?;
            for (candidate, steps) in wave.iter().zip(counted) {
                match steps {
                    Ok(steps) => tally.add(candidate.block.key.stream, steps),
                    Err(Damaged) => tally.notices.push(candidate.damage()),
                }
            }
        }
        Ok(())
    }

    fn counts_from_summary(
        &self,
        Candidate { block, window }: &Candidate,
        step_millis: i64,
    ) -> Option<Steps> {
        let (earliest, latest) = (block.earliest(), block.key.latest);
        let whole = [earliest, latest].iter().all(|time| window.times.contains(time))
            && [block.key.first, block.key.end.position].iter().all(|at| window.positions.contains(at));
        let summary = block.summary.filter(|_| whole)?;
        let matching = self.search.matcher.matching(&summary)?;
        if step_of(earliest, step_millis) == step_of(latest, step_millis) {
            return Some(vec![(window.times.clone(), matching)]);
        }
        block.timeline.steps(&summary, latest, matching, step_millis)
    }
}
