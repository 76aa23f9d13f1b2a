//! The digest behind badges, counts and histograms: records by place, level and time.

use std::collections::BTreeMap;

use logvane_model::{Level, LevelCounts};
use serde::{Deserialize, Serialize};

use super::{Digest, Series};
use crate::{
    OwnerScope, Result, Rows, Search, Store, StreamId,
    block::{Damaged, Steps},
};

/// With this many steps, a histogram of all that it covers has bars that are made of whole ones.
type Lines = Series<256>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::search) struct Counts(BTreeMap<(u64, Option<Level>), Lines>);

impl Digest for Counts {
    const KIND: u8 = 1;
    const RULES: u8 = 1;

    fn of(rows: &Rows, selected: &[u32]) -> Result<Self, Damaged> {
        let (sites, shape_of, times) = (rows.sites()?, rows.shape_of()?, rows.times()?);
        let mut by_level = BTreeMap::<_, Vec<_>>::new();
        for row in selected.iter().map(|row| *row as usize) {
            by_level.entry(sites[shape_of[row] as usize].level).or_default().push(times[row] as i64);
        }
        let place = StreamId::of(rows.stream()).place;
        Ok(Self(by_level.into_iter().map(|(level, times)| ((place, level), Lines::of(times))).collect()))
    }

    fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(key, lines)| self.0.entry(*key).or_default().add(lines));
    }
}

impl Store {
    /// Counts a scope's past from its digest, where that gives the exact answer, and takes those days
    /// out of the scope.
    pub(in crate::search) fn count_past(
        &self,
        scope: &mut OwnerScope,
        search: &Search,
        step_millis: i64,
    ) -> Result<Vec<(StreamId, Steps)>> {
        let Some(levels) = search.whole_levels(scope) else { return Ok(Vec::new()) };
        let Some((past, days)) = self.past::<Counts>(scope)? else { return Ok(Vec::new()) };
        let mut counted = Vec::new();
        for (&(place, level), lines) in &past.0 {
            let Some(times) = lines.times().filter(|_| scope.has_place(place) && levels.contains(&level))
            else {
                continue;
            };
            let is_one_step = times.start.millis() / step_millis == (times.end.millis() - 1) / step_millis;
            if !search.covers(&times) || !(is_one_step || step_millis % lines.step_millis() == 0) {
                return Ok(Vec::new());
            }
            let at_level = |(times, count)| {
                let mut counts = LevelCounts::default();
                *counts.of_mut(level) = count;
                (times, counts)
            };
            let steps = match is_one_step {
                true => vec![at_level((times, lines.total()))],
                false => lines.steps().map(at_level).collect(),
            };
            counted.push((StreamId { owner: scope.owner, place }, steps));
        }
        scope.leave_out(&days);
        Ok(counted)
    }
}

impl Search {
    /// The levels that it picks, if it picks by nothing else and reaches back to the scope's first whole day.
    pub(super) fn whole_levels(&self, scope: &OwnerScope) -> Option<Vec<Option<Level>>> {
        let first = *scope.whole_days_before(u32::MAX).first()?;
        self.matcher.levels().filter(|_| self.positions.is_none() && self.times.start.day() <= first)
    }

    pub(super) fn covers(&self, times: &std::ops::Range<logvane_model::Time>) -> bool {
        self.times.start <= times.start && times.end <= self.times.end
    }
}
