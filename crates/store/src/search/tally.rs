//! Counts by stream, level and time. Summaries answer wherever they can; other blocks are opened.

use std::{collections::BTreeMap, ops::Range};

use logvane_model::{LevelCounts, Notice, Time};

use super::{
    Search,
    listing::{Candidate, Interrupted, Pass, WAVE_BYTES, wave_len},
};
use crate::{Result, Rows, Store, StreamId, block::Damaged};

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub by_stream: BTreeMap<StreamId, LevelCounts>,
    /// By the start of each step that has records.
    pub by_time: BTreeMap<Time, LevelCounts>,
    /// Covers every record that was counted, and little more.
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

    fn step_of(&self, time: Time) -> Time {
        Time::from_millis(time.millis() - time.millis() % self.step_millis)
    }

    /// `times` lie within one step.
    fn add(&mut self, stream: StreamId, times: Range<Time>, counts: LevelCounts) {
        *self.by_stream.entry(stream).or_default() += counts;
        *self.by_time.entry(self.step_of(times.start)).or_default() += counts;
        let known = self.times.get_or_insert(times.clone());
        *known = known.start.min(times.start)..known.end.max(times.end);
    }

    /// Counts rows in runs that share a step, since neighbours mostly do.
    fn runs(&self, rows: &Rows, selected: &[u32]) -> Result<Vec<(Range<Time>, LevelCounts)>, Damaged> {
        let sites = rows.sites()?;
        let mut runs: Vec<(Range<Time>, LevelCounts)> = Vec::new();
        let mut step = Time::MIN..Time::MIN;
        for row in selected {
            let time = rows.id(*row).time;
            if !step.contains(&time) {
                step = self.step_of(time)..self.step_of(time).plus_millis(self.step_millis);
                runs.push((time..time, LevelCounts::default()));
            }
            if let Some((times, counts)) = runs.last_mut() {
                *times = times.start.min(time)..times.end.max(time.plus_millis(1));
                *counts.of_mut(sites[rows.site_of(*row)].level) += 1;
            }
        }
        Ok(runs)
    }

    pub(crate) fn add_rows(&mut self, rows: &Rows, selected: &[u32]) -> Result<(), Damaged> {
        let stream = StreamId::of(rows.stream());
        self.runs(rows, selected)?.into_iter().for_each(|(times, counts)| self.add(stream, times, counts));
        Ok(())
    }
}

impl Store {
    /// Counts the matching records, in steps of time from 1970 if a step is given.
    /// At most `flume_rows` are read of each stream in the Flume table, newest first.
    pub fn tally(&self, search: &Search, step_millis: Option<i64>, flume_rows: usize) -> Result<Tally> {
        self.in_passes(search, |pass| {
            let mut tally = Tally { step_millis: step_millis.unwrap_or(i64::MAX).max(1), ..Tally::default() };
            for day in pass.days(&search.times) {
                pass.tally_day(day, &mut tally)?;
            }
            if let Some(flume) = &self.flume {
                for stream in pass.flume_streams() {
                    flume.tally(stream, search, pass.change_over, flume_rows, &mut tally)?;
                }
            }
            Ok(tally)
        })
    }
}

impl Pass<'_> {
    fn tally_day(&self, day: u32, tally: &mut Tally) -> Result<(), Interrupted> {
        let mut unsettled = Vec::new();
        for candidate in self.candidates(day, &self.search.times)? {
            match self.counts_from_summary(&candidate, tally) {
                Some(counts) => tally.add(candidate.block.key.stream, candidate.window.times, counts),
                None => unsettled.push(candidate),
            }
        }
        let mut rest = &unsettled[..];
        while !rest.is_empty() {
            let wave;
            // Each block is dropped as soon as it is counted, so only packed bodies pile up.
            (wave, rest) = rest.split_at(wave_len(rest, 4 * WAVE_BYTES));
            let counted = self.open(day, wave, |rows, selected| tally.runs(&rows, &selected))?;
            for (candidate, runs) in wave.iter().zip(counted) {
                let stream = candidate.block.key.stream;
                match runs {
                    Ok(runs) => runs.into_iter().for_each(|(times, counts)| tally.add(stream, times, counts)),
                    Err(Damaged) => tally.notices.push(candidate.damage()),
                }
            }
        }
        Ok(())
    }

    fn counts_from_summary(
        &self,
        Candidate { block, window }: &Candidate,
        tally: &Tally,
    ) -> Option<LevelCounts> {
        let (earliest, latest) = (block.earliest(), block.key.latest);
        let whole = [earliest, latest].iter().all(|time| window.times.contains(time))
            && [block.key.first, block.key.end.position].iter().all(|at| window.positions.contains(at))
            && tally.step_of(earliest) == tally.step_of(latest);
        self.search.matcher.matching(block.summary.filter(|_| whole)?.counts)
    }
}
