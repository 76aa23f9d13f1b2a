//! The times that an axis, a sparkline or a rate spans. A few lines with a wrong date do not stretch them.

use std::ops::{Range, RangeInclusive};

use logvane_model::{Notice, Result, Time, limits};
use logvane_store::{Search, Wordings};

use super::Selection;
use crate::Core;

const DAY_MILLIS: i64 = 86_400_000;
/// Lines are far from the rest if the gap is longer than this, and than so many times the rest's span.
const FAR_DAYS: u32 = 30;
const FAR_TIMES: u32 = 4;
/// At each end, outliers are at most one line in this many, or a few.
const LINES_PER_OUTLIER: u64 = 20;
const FEW_LINES: u64 = 3;

pub struct Scale {
    pub times: Range<Time>,
    /// About the matching records that lie outside.
    pub notices: Vec<Notice>,
}

impl Core {
    /// An end that the search leaves open is that of the selected records, whether they match or not.
    pub(crate) fn scale(&self, search: &Search) -> Result<Scale> {
        let Range { start, end } = search.times;
        if start > Time::MIN && end < Time::MAX {
            return Ok(Scale { times: start..end, notices: Vec::new() });
        }
        let tally = |search: Search, step| self.store.tally(&search, step, limits::FLUME_COUNT_ROWS);
        let unmatched = |times| Search { matcher: Default::default(), times, ..search.clone() };
        let by_day = tally(unmatched(start..end), Some(DAY_MILLIS))?;
        let days = Vec::from_iter(by_day.by_time.iter().map(|(time, lines)| (time.day(), lines.total())));

        let now = Time::now();
        let usual = match usual_days(&days, now.day()) {
            // A search of the last minutes can hold nothing but a line from next year.
            Some(usual) if start > Time::MIN && start < now && is_ahead(*usual.start(), now.day()) => {
                start..now
            }
            Some(usual) => Time::start_of_day(*usual.start())..Time::start_of_day(usual.end() + 1),
            None => start..end,
        };
        let kept = or_open(start, Time::MIN, usual.start).min(end)..or_open(end, Time::MAX, usual.end);

        let (mut stored, mut notices) = (by_day.times.unwrap_or(start..start), Vec::new());
        if stored.start < kept.start || stored.end > kept.end {
            stored = tally(unmatched(kept.clone()), None)?.times.unwrap_or(kept.clone());
            for times in [start..kept.start, kept.end..end] {
                let outside = tally(Search { times, ..search.clone() }, None)?;
                let records = outside.total().total();
                let notice = |times: Range<Time>| Notice::Outliers {
                    records,
                    from: times.start,
                    to: times.end.plus_millis(-1),
                };
                notices.extend(outside.times.filter(|_| records > 0).map(notice));
            }
        }
        Ok(Scale {
            times: or_open(start, Time::MIN, stored.start)..or_open(end, Time::MAX, stored.end),
            notices,
        })
    }

    /// The selected records by their wording, and the times that their sparklines span.
    pub(crate) fn wordings(&self, selection: &Selection) -> Result<(Wordings, Range<Time>)> {
        let search = selection.search()?;
        let scale = self.scale(&search)?;
        let mut wordings = self.store.wordings(&search, &scale.times, limits::FLUME_COUNT_ROWS)?;
        wordings.notices.extend(scale.notices);
        Ok((wordings, scale.times))
    }
}

/// Whether times could hold outliers at all, which saves asking the store.
pub fn may_have_outliers(times: &Range<Time>) -> bool {
    times.end.day() > times.start.day() + FAR_DAYS || is_ahead(times.end.day(), Time::now().day())
}

fn or_open(given: Time, open: Time, otherwise: Time) -> Time {
    if given == open { otherwise } else { given }
}

/// No time zone explains it.
fn is_ahead(day: u32, today: u32) -> bool {
    day > today + 1
}

/// Takes the days that have lines, in order and with their counts, and leaves out the outliers.
fn usual_days(mut days: &[(u32, u64)], today: u32) -> Option<RangeInclusive<u32>> {
    let lines_in = |days: &[(u32, u64)]| days.iter().map(|(_, lines)| lines).sum::<u64>();
    let (past, ahead) = days.split_at(days.partition_point(|(day, _)| !is_ahead(*day, today)));
    if lines_in(past) >= lines_in(ahead) {
        days = past;
    }

    // Start from the days that hold all but a few lines, and take in each neighbour that is not far.
    let total = lines_in(days);
    let few = (total / LINES_PER_OUTLIER).max(FEW_LINES).min(total.checked_sub(1)? / 2);
    let (mut before, mut after) = (0, 0);
    let mut first = days.iter().position(|(_, lines)| {
        before += lines;
        before > few
    })?;
    let mut last = days.iter().rposition(|(day, lines)| {
        after += lines;
        // What a quiet job says today is news, however long it was silent.
        after > few || day.abs_diff(today) <= 1
    })?;
    loop {
        let far = FAR_DAYS.max(FAR_TIMES * (days[last].0 - days[first].0));
        if first > 0 && days[first].0 - days[first - 1].0 <= far {
            first -= 1;
        } else if last + 1 < days.len() && days[last + 1].0 - days[last].0 <= far {
            last += 1;
        } else {
            return Some(days[first].0..=days[last].0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TODAY: u32 = 20_000;

    #[test]
    fn only_few_lines_that_are_far_away_are_left_out() {
        let usual = |days: &[(u32, u64)]| usual_days(days, TODAY).map(RangeInclusive::into_inner);
        assert_eq!(usual(&[]), None);
        assert_eq!(usual(&[(0, 1), (TODAY, 5), (TODAY + 7, 1)]), Some((TODAY, TODAY)));
        assert_eq!(usual(&[(18_000, 900), (18_365, 1)]), Some((18_000, 18_000)));
        assert_eq!(usual(&[(TODAY + 365, 900)]), Some((TODAY + 365, TODAY + 365)));
        for real in [
            &[(18_000, 1), (18_020, 900), (18_060, 1)],
            &[(18_000, 500), (18_001, 1), (19_000, 500)],
            &[(18_000, 900), (18_001, 1), (TODAY, 1)],
        ] {
            assert_eq!(usual(real), Some((real[0].0, real[2].0)));
        }
    }
}
