//! How often something happened over time, in a bounded number of steps.

use std::ops::Range;

use logvane_model::{SPARKLINE_STEPS, Time};
use serde::{Deserialize, Serialize};

/// In milliseconds. Each divides the next, and the larger steps of a histogram.
const STEPS: [i64; 10] =
    [1, 1000, 5000, 30_000, 60_000, 300_000, 1_800_000, 3_600_000, 21_600_000, 86_400_000];

/// It has the finest step that leaves at most `MOST` steps with a count, up to a day. So a few times
/// stay exact, and the result does not depend on the order in which series were added.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series<const MOST: usize = 48> {
    /// Which of the steps it has.
    grain: u8,
    first: i64,
    last: i64,
    /// Steps from that of `first`, each with its count, in order.
    counts: Vec<(i64, u64)>,
}

impl<const MOST: usize> Series<MOST> {
    /// Takes milliseconds, in any order.
    pub fn of(times: impl IntoIterator<Item = i64>) -> Self {
        let mut counts = Vec::from_iter(times.into_iter().map(|time| (time, 1)));
        counts.sort_unstable();
        let (Some(&(first, _)), Some(&(last, _))) = (counts.first(), counts.last()) else {
            return Self::default();
        };
        Self::from_sorted(0, first, last, counts)
    }

    pub fn add(&mut self, other: &Self) {
        if self.counts.is_empty() {
            return self.clone_from(other);
        }
        if other.counts.is_empty() {
            return;
        }
        let mut counts = Vec::from_iter(self.starts().chain(other.starts()));
        counts.sort();
        let (first, last) = (self.first.min(other.first), self.last.max(other.last));
        *self = Self::from_sorted(self.grain.max(other.grain), first, last, counts);
    }

    /// Takes one away from the step that holds `time`.
    pub fn remove(&mut self, time: Time) {
        let step = time.millis() / self.step_millis() - self.first / self.step_millis();
        if let Ok(at) = self.counts.binary_search_by_key(&step, |(step, _)| *step) {
            self.counts[at].1 -= 1;
            self.counts.retain(|(_, count)| *count > 0);
        }
    }

    /// Keeps the steps whose times `keep` picks.
    pub fn retain(&mut self, mut keep: impl FnMut(&Range<Time>) -> bool) {
        let mut kept = Vec::from_iter(self.steps().map(|(times, _)| keep(&times))).into_iter();
        self.counts.retain(|_| kept.next() == Some(true));
    }

    pub fn step_millis(&self) -> i64 {
        STEPS[usize::from(self.grain).min(STEPS.len() - 1)]
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().map(|(_, count)| count).sum()
    }

    /// From the first time to just after the last. `None` if it is empty.
    pub fn times(&self) -> Option<Range<Time>> {
        Some(self.steps().next()?.0.start..self.steps().next_back()?.0.end)
    }

    /// Each count, with times that cover it and lie within one step.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (Range<Time>, u64)> {
        self.starts().map(|(start, count)| {
            let end = (start + self.step_millis()).min(self.last + 1);
            (Time::from_millis(start.max(self.first))..Time::from_millis(end), count)
        })
    }

    /// Adds it to a sparkline over `span`. A step that reaches over several bars is shared out among them.
    pub fn draw(&self, span: &Range<Time>, sparkline: &mut [u64]) {
        let length = (span.end.millis() - span.start.millis()).max(1) as u64;
        let bar_millis = length.div_ceil(SPARKLINE_STEPS as u64) as i64;
        let bar_of = |time: i64| (time / bar_millis).clamp(0, SPARKLINE_STEPS as i64 - 1);
        for (times, count) in self.steps() {
            let [start, end] = [times.start, times.end].map(|time| time.millis() - span.start.millis());
            let (last_bar, mut drawn) = (bar_of(end - 1), 0);
            for bar in bar_of(start)..=last_bar {
                let reached = if bar == last_bar { end } else { (bar + 1) * bar_millis };
                let share = (reached - start) as f64 / (end - start) as f64;
                let so_far = (count as f64 * share).round() as u64;
                sparkline[bar as usize] += so_far - drawn;
                drawn = so_far;
            }
        }
    }

    fn starts(&self) -> impl DoubleEndedIterator<Item = (i64, u64)> {
        let step = self.step_millis();
        self.counts.iter().map(move |(steps, count)| ((self.first / step + steps) * step, *count))
    }

    fn from_sorted(mut grain: u8, first: i64, last: i64, mut counts: Vec<(i64, u64)>) -> Self {
        loop {
            let step = STEPS[usize::from(grain)];
            counts.dedup_by(|(time, count), (kept_time, kept)| {
                let is_same_step = *time / step == *kept_time / step;
                *kept += if is_same_step { *count } else { 0 };
                is_same_step
            });
            if counts.len() <= MOST || usize::from(grain) + 1 == STEPS.len() {
                let counts = counts.iter().map(|(time, count)| (time / step - first / step, *count));
                return Self { grain, first, last, counts: counts.collect() };
            }
            grain += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn any_split_adds_up_to_the_whole_and_draws_all_of_it() {
        let mut random = StdRng::seed_from_u64(1);
        for _ in 0..200 {
            let reach = 10_i64.pow(random.random_range(1..11));
            let times =
                Vec::from_iter((0..random.random_range(1..300)).map(|_| random.random_range(0..reach)));
            let mut sum = Series::<48>::default();
            times.chunks(random.random_range(1..80)).for_each(|part| sum.add(&Series::of(part.to_vec())));
            assert_eq!(sum, Series::of(times.clone()));

            let mut sparkline = [0; SPARKLINE_STEPS];
            sum.draw(&(Time::from_millis(reach / 4)..Time::from_millis(reach / 2)), &mut sparkline);
            assert_eq!(sparkline.iter().sum::<u64>(), times.len() as u64);
        }
    }
}
