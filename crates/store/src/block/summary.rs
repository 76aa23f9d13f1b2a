//! What lies beside a block's body, and answers counts and which blocks to open.

use std::ops::Range;

use logvane_model::{LevelCounts, Time};
use logvane_parse::Trace;
use serde::{Deserialize, Serialize};

use super::{Damaged, Rows, append_to};

/// The steps that a timeline can have, in seconds. Each divides most of the larger steps of a histogram.
const TIMELINE_SECONDS: [i64; 7] = [1, 5, 30, 60, 300, 1800, 3600];
/// It takes the finest that gives no more steps than this, and none with fewer rows on average.
const TIMELINE_STEPS: i64 = 64;
const ROWS_PER_STEP: i64 = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The earliest time, in milliseconds. The latest is in the key.
    pub earliest: i64,
    pub counts: LevelCounts,
    /// The records that have a stack trace.
    pub stacks: LevelCounts,
    /// Some record names an exception's cause but has no stack trace.
    pub has_causes: bool,
    /// The size before compression.
    pub bytes: u64,
    /// When it was stored, in milliseconds.
    pub written: i64,
    /// It was built from stored blocks, which may go once readers have had time to see it.
    pub merged: bool,
}

impl Summary {
    pub fn of(rows: &Rows) -> Result<Self, Damaged> {
        let mut rows_of_shape = vec![0; rows.shapes.len()];
        let shape_of = rows.shape_of()?;
        rows.shown().into_iter().for_each(|row| rows_of_shape[shape_of[row as usize] as usize] += 1);
        let mut summary =
            Self { earliest: rows.extent.earliest, bytes: rows.bytes() as u64, ..Self::default() };
        for ((shape, site), records) in rows.shapes.iter().zip(rows.sites()?).zip(rows_of_shape) {
            *summary.counts.of_mut(site.level) += records;
            match shape.trace {
                Trace::None => {}
                Trace::Cause => summary.has_causes |= records > 0,
                Trace::Stack => *summary.stacks.of_mut(site.level) += records,
            }
        }
        Ok(summary)
    }
}

/// Counts of records, each with times that cover them and lie within one step.
pub(crate) type Steps = Vec<(Range<Time>, LevelCounts)>;

/// The start of the step that a time falls in. Steps count from 1970.
pub(crate) fn step_of(time: Time, step_millis: i64) -> Time {
    Time::from_millis(time.millis() - time.millis() % step_millis)
}

/// A block's counts over time, so that a histogram need not open it: the step, then for each step a
/// count for each level that the block has. It is empty for a block too small to be worth one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline(pub(super) Vec<u8>);

impl Timeline {
    pub fn of(rows: &Rows, summary: &Summary) -> Result<Self, Damaged> {
        let (earliest, latest) = (rows.extent.earliest, rows.extent.latest);
        let most_steps = TIMELINE_STEPS.min(i64::from(rows.len()) / ROWS_PER_STEP);
        let mut steps = TIMELINE_SECONDS.into_iter().map(|seconds| seconds * 1000);
        let Some(step) = steps.find(|step| latest / step - earliest / step < most_steps) else {
            return Ok(Self::default());
        };
        let mut counts = vec![LevelCounts::default(); (latest / step - earliest / step + 1) as usize];
        for (times, run) in rows.count_in_steps(&rows.shown(), &covering(earliest, latest), step)? {
            counts[(times.start.millis() / step - earliest / step) as usize] += run;
        }
        let mut bytes = Vec::new();
        append_to(&mut bytes, &(step as u32));
        for counts in counts {
            let levels = LevelCounts::levels().filter(|level| summary.counts.of(*level) > 0);
            levels.for_each(|level| append_to(&mut bytes, &counts.of(level)));
        }
        Ok(Self(bytes))
    }

    /// Spreads the `matching` records over steps, if it is fine enough and they are whole levels.
    pub fn steps(
        &self,
        summary: &Summary,
        latest: Time,
        matching: LevelCounts,
        step_millis: i64,
    ) -> Option<Steps> {
        let (own_step, mut rest) = postcard::take_from_bytes::<u32>(&self.0).ok()?;
        let own_step = i64::from(own_step);
        let levels: Vec<_> = LevelCounts::levels().filter(|level| summary.counts.of(*level) > 0).collect();
        let are_whole =
            levels.iter().all(|level| [0, summary.counts.of(*level)].contains(&matching.of(*level)));
        if step_millis.checked_rem(own_step)? != 0 || !are_whole || levels.is_empty() {
            return None;
        }
        let (mut steps, mut start) = (Steps::new(), Time::from_millis(summary.earliest));
        while start <= latest && start < Time::MAX {
            let mut counts = LevelCounts::default();
            for level in &levels {
                let records: u64;
                (records, rest) = postcard::take_from_bytes(rest).ok()?;
                *counts.of_mut(*level) = records.min(matching.of(*level));
            }
            let end = step_of(start, own_step).plus_millis(own_step).min(latest.plus_millis(1));
            if counts.total() > 0 {
                steps.push((start..end, counts));
            }
            start = end;
        }
        Some(steps)
    }
}

impl Rows {
    /// Counts rows in runs that share a step, since neighbours mostly do. They all lie within `window`.
    pub(crate) fn count_in_steps(
        &self,
        mut selected: &[u32],
        window: &Range<Time>,
        step_millis: i64,
    ) -> Result<Steps, Damaged> {
        let mut steps = Steps::new();
        if selected.is_empty() {
            return Ok(steps);
        }
        let (sites, shape_of) = (self.sites()?, self.shape_of()?);
        let level_index = |level| LevelCounts::levels().position(|known| known == level).unwrap_or(0);
        let level_of: Vec<_> = sites.iter().map(|site| level_index(site.level)).collect();
        let whole = covering(self.extent.earliest, self.extent.latest);
        // As with a summary, the block's own times will do then, and their column stays packed.
        let is_one_run =
            *window == whole && self.extent.earliest / step_millis == self.extent.latest / step_millis;
        while !selected.is_empty() {
            let (len, times) = if is_one_run {
                (selected.len(), whole.clone())
            } else {
                self.first_run(selected, step_millis as u64)?
            };
            let (mut by_level, mut counts) = ([0; 8], LevelCounts::default());
            for row in selected.split_off(..len).unwrap_or_default() {
                by_level[level_of[shape_of[*row as usize] as usize]] += 1;
            }
            LevelCounts::levels().zip(by_level).for_each(|(level, records)| *counts.of_mut(level) = records);
            steps.push((times, counts));
        }
        Ok(steps)
    }

    /// How many of the first rows share a step, and their times.
    fn first_run(&self, selected: &[u32], step: u64) -> Result<(usize, Range<Time>), Damaged> {
        let times = self.times()?;
        let first = times[selected[0] as usize];
        let (start, mut earliest, mut latest, mut len) = (first - first % step, first, first, 0);
        let run = selected.iter().map(|row| times[*row as usize]);
        for time in run.take_while(|time| *time >= start && time - start < step) {
            (earliest, latest, len) = (earliest.min(time), latest.max(time), len + 1);
        }
        Ok((len, covering(earliest as i64, latest as i64)))
    }
}

fn covering(earliest: i64, latest: i64) -> Range<Time> {
    Time::from_millis(earliest)..Time::from_millis(latest).plus_millis(1)
}
