//! The digest behind patterns and comparisons: records by place, level and wording.

use std::{collections::BTreeMap, ops::Range};

use logvane_model::{Level, Time, limits};
use serde::{Deserialize, Serialize};

use super::{Digest, Series};
use crate::{
    OwnerScope, Result, Rows, Search, Store, StreamId, Usage, Wordings, block::Damaged,
    search::wordings::by_wording,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::search) struct WordingCounts {
    places: BTreeMap<(u64, Option<Level>), Said>,
    wordings: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Said {
    wordings: BTreeMap<String, Series>,
    /// The records whose wordings came after the limit was reached.
    ungrouped: Series,
}

impl WordingCounts {
    fn count(&mut self, speaker: (u64, Option<Level>), wording: &str, lines: &Series) {
        let said = self.places.entry(speaker).or_default();
        if let Some(known) = said.wordings.get_mut(wording) {
            known.add(lines);
        } else if self.wordings < limits::WORDINGS {
            said.wordings.insert(wording.into(), lines.clone());
            self.wordings += 1;
        } else {
            said.ungrouped.add(lines);
        }
    }
}

impl Digest for WordingCounts {
    const KIND: u8 = 2;
    const RULES: u8 = 1;

    fn of(rows: &Rows, selected: &[u32]) -> Result<Self, Damaged> {
        let (place, mut counts) = (StreamId::of(rows.stream()).place, Self::default());
        let note = |times: &mut Vec<i64>, _, time| times.push(time as i64);
        for (level, wording, times) in by_wording(rows, selected, note)? {
            counts.count((place, level), &wording, &Series::of(times));
        }
        Ok(counts)
    }

    fn add(&mut self, other: &Self) {
        for (speaker, said) in &other.places {
            said.wordings.iter().for_each(|(wording, lines)| self.count(*speaker, wording, lines));
            self.places.entry(*speaker).or_default().ungrouped.add(&said.ungrouped);
        }
    }
}

impl Store {
    /// Adds the wordings of a scope's past from its digest, where that gives the exact counts, and takes
    /// those days out of the scope.
    pub(in crate::search) fn add_past_wordings(
        &self,
        scope: &mut OwnerScope,
        search: &Search,
        span: &Range<Time>,
        all: &mut Wordings,
    ) -> Result<()> {
        let Some(levels) = search.whole_levels(scope) else { return Ok(()) };
        let Some((past, days)) = self.past::<WordingCounts>(scope)? else { return Ok(()) };
        let is_wanted =
            |(place, level): &(u64, Option<Level>)| scope.has_place(*place) && levels.contains(level);
        let wanted = Vec::from_iter(past.places.iter().filter(|(speaker, _)| is_wanted(speaker)));
        let series = wanted.iter().flat_map(|(_, said)| said.wordings.values().chain([&said.ungrouped]));
        if !series.filter_map(Series::times).all(|times| search.covers(&times)) {
            return Ok(());
        }
        for (&(place, level), said) in wanted {
            for (wording, lines) in &said.wordings {
                let mut usage = Usage::default();
                *usage.levels.of_mut(level) = lines.total();
                lines.draw(span, &mut usage.sparkline);
                all.add(StreamId { owner: scope.owner, place }, level, wording.as_str().into(), usage);
            }
            all.ungrouped += said.ungrouped.total();
        }
        scope.leave_out(&days);
        Ok(())
    }
}
