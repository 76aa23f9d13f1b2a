//! Which days must go for the store to fit its limit, and when the disk will be full.

use std::ops::Range;

use bytesize::ByteSize;
use logvane_model::{Error, Result, Time};
use logvane_store::engine::{Disk, DiskLimit};

use crate::trusted_time::{DAY, millis};

/// A full disk is announced this many days ahead.
const WARNING_DAYS: u32 = 7;
/// The pace of growth is that of today and of this many days before it.
const PACE_DAYS: u32 = 2;

/// Reads `--max-disk`, as bytes.
pub fn max_disk_from(text: &str) -> Result<u64> {
    match text.parse::<ByteSize>() {
        // This also catches a number whose unit was left out.
        Ok(size) if size >= ByteSize::mb(1) => Ok(size.as_u64()),
        _ => Err(Error::invalid(format!(
            "--max-disk {text} is not a size of 1MB or more; write one such as 500MB, 50GB or 2TiB"
        ))),
    }
}

/// The days that must go for the store to fit: of the past, and of those dated ahead.
pub fn days_to_drop(disk: &Disk, limit: DiskLimit) -> [Range<u32>; 2] {
    let mut bytes = disk.bytes;
    limit.droppable_days().map(|droppable| {
        let mut dropped = droppable.start..droppable.start;
        for (day, bytes_of_day) in disk.days.range(droppable) {
            if bytes > limit.bytes {
                bytes -= bytes_of_day;
                dropped.end = day + 1;
            }
        }
        dropped
    })
}

/// Within how many days the disk will be full, if that is a week at most. `first_kept` is 0 with no retention.
pub fn days_until_full(disk: &Disk, now: Time, first_kept: u32, max_disk: Option<u64>) -> Option<u32> {
    if max_disk.is_some_and(|limit| limit.saturating_sub(disk.bytes) < disk.free) {
        return None;
    }
    // It goes by the days that records name, so a restart forgets nothing and an import of old logs is no trend.
    let recent = disk.days.range(now.day().saturating_sub(PACE_DAYS)..=now.day());
    let since = Time::start_of_day(recent.clone().next().map_or(now.day(), |(day, _)| *day));
    let days = ((now.millis() - since.millis()) as f64 / millis(DAY) as f64).max(1.0);
    let daily = (recent.map(|(_, bytes)| *bytes).sum::<u64>() as f64 / days) as u64;

    let mut free = disk.free;
    for ahead in 1..=WARNING_DAYS {
        if free <= daily {
            return Some(ahead);
        }
        free -= daily;
        let expiring = first_kept + ahead - 1;
        free += match first_kept {
            0 => 0,
            _ if expiring >= now.day() => daily,
            _ => disk.days.get(&expiring).copied().unwrap_or(0),
        };
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten bytes a day, up to noon of day 100.
    fn forecast(free: u64, first_kept: u32, max_disk: Option<u64>) -> Option<u32> {
        let days = (90..100).map(|day| (day, 10)).chain([(100, 5), (7, 9000), (500, 9000)]).collect();
        let noon = Time::start_of_day(100).plus_millis(millis(DAY) / 2);
        days_until_full(&Disk { bytes: 105, waste: 0, free, days }, noon, first_kept, max_disk)
    }

    #[test]
    fn the_past_goes_first_and_a_clock_that_is_behind_still_drops_the_oldest() {
        let days = [98, 99, 100, 101, 400, 401].map(|day| (day, 10)).into();
        let disk = Disk { bytes: 60, waste: 0, free: 0, days };
        let dropped = |bytes, today| days_to_drop(&disk, DiskLimit { bytes, today });
        assert_eq!(dropped(55, 100), [0..99, 102..102]);
        assert_eq!(dropped(35, 100), [0..100, 102..401]);
        assert_eq!(dropped(45, 7), [0..0, 9..100]);
    }

    #[test]
    fn a_full_disk_is_foreseen_a_week_ahead_unless_something_bounds_the_store() {
        assert_eq!([0, 25, 70, 71].map(|free| forecast(free, 0, None)), [Some(1), Some(3), Some(7), None]);
        assert_eq!([forecast(25, 90, None), forecast(25, 50, None)], [None, Some(3)]);
        assert_eq!([forecast(25, 0, Some(120)), forecast(25, 0, Some(200))], [None, Some(3)]);
    }
}
