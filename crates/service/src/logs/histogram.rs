//! Counts by level over time, in steps that read well on an axis.

use std::ops::Range;

use logvane_model::{Bucket, Error, Histogram, LogFilter, Result, Time, limits};

use crate::{Caller, Right, Service};

const BUCKETS: usize = 60;

const SECOND: i64 = 1000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// Past the last of these, a step is a number of days.
const STEPS: [(i64, &[i64]); 4] = [
    (1, &[1, 2, 5, 10, 20, 50, 100, 200, 500]),
    (SECOND, &[1, 2, 5, 10, 15, 30]),
    (MINUTE, &[1, 2, 5, 10, 15, 30]),
    (HOUR, &[1, 2, 3, 6, 12]),
];

impl Service {
    /// At most `buckets` bars over the filter's times. An open end is that of the selected records,
    /// but for far outliers.
    pub async fn histogram(
        &self,
        caller: &Caller,
        filter: LogFilter,
        buckets: Option<usize>,
    ) -> Result<Histogram> {
        caller.require(Right::Read)?;
        let buckets = buckets.unwrap_or(BUCKETS);
        if !(2..=limits::HISTOGRAM_BUCKETS).contains(&buckets) {
            return Err(Error::invalid(format!("`buckets` must be from 2 to {}", limits::HISTOGRAM_BUCKETS)));
        }
        self.searching(filter, move |core, selection| {
            let mut search = selection.search()?;
            let scale = core.scale(&search)?;
            search.times = scale.times;
            let step = step_for(&search.times, buckets);
            let tally = core.store.tally(&search, Some(step), limits::FLUME_COUNT_ROWS)?;
            let bucket = |number| {
                let time = Time::from_millis(number * step);
                let levels = tally.by_time.get(&time).copied().unwrap_or_default();
                Bucket { time, count: levels.total(), levels }
            };
            Ok(Histogram {
                step_ms: step,
                buckets: steps_over(&search.times, step).map(bucket).collect(),
                at_least: tally.at_least,
                notices: selection.notices([tally.notices.clone(), scale.notices].concat()),
            })
        })
        .await
    }
}

/// The steps that the times touch, counted from 1970.
fn steps_over(times: &Range<Time>, step: i64) -> Range<i64> {
    if times.is_empty() { 0..0 } else { times.start.millis() / step..(times.end.millis() - 1) / step + 1 }
}

fn step_for(times: &Range<Time>, buckets: usize) -> i64 {
    let short = STEPS.iter().flat_map(|(unit, counts)| counts.iter().map(move |count| unit * count));
    let mut steps = short.chain((0..32).map(|doublings| DAY << doublings));
    steps.find(|step| steps_over(times, *step).count() <= buckets).unwrap_or(DAY)
}
