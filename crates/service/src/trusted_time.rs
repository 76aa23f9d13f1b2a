//! The time that retention goes by: the machine's clock, unless that has leapt ahead.
//!
//! The store remembers when it was last tended, and a server knows how long it has run since. A clock
//! far beyond that is either wrong or the store was off for long. Only a person can tell which, so
//! they are given a week to look.

use std::time::Duration;

use logvane_model::{Result, Time};
use logvane_store::{Fact, FactKey, Store};
use serde::{Deserialize, Serialize};

pub const DAY: Duration = Duration::from_secs(86_400);
/// A clock that servers have run with for this long is believed.
const PATIENCE: Duration = Duration::from_secs(7 * 86_400);
/// A leap is believed at once if it is within a day, or costs at most one part in this many of the retention.
const TOLERATED_SHARE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrustedTime {
    pub now: Time,
    /// For how long servers have run while the clock was far ahead of `now`.
    pub doubted: Option<Duration>,
}

impl Fact for TrustedTime {
    const KIND: &'static str = "tended";

    fn key(&self) -> FactKey {
        FactKey::ALL
    }
}

impl TrustedTime {
    pub fn at(now: Time) -> Self {
        Self { now, doubted: None }
    }

    /// A store that no server has tended, or only version 0.1, goes by its last write.
    pub fn remembered_by(store: &Store) -> Result<Self> {
        match store.catalog().get(&FactKey::ALL)? {
            Some(remembered) => Ok(remembered),
            None => Ok(Self::at(store.last_written()?.unwrap_or_else(Time::now))),
        }
    }

    /// What to believe when the clock shows `clock`, after running for another `elapsed`.
    pub fn after(self, elapsed: Duration, clock: Time, retention: Option<Duration>) -> Self {
        let expected = self.now.plus_millis(millis(elapsed));
        let tolerated = DAY.max(retention.unwrap_or_default() / TOLERATED_SHARE);
        let doubted = self.doubted.map_or(Duration::ZERO, |so_far| so_far + elapsed);
        if clock <= expected.plus_millis(millis(tolerated)) || doubted >= PATIENCE {
            Self::at(clock)
        } else {
            Self { now: expected, doubted: Some(doubted) }
        }
    }

    /// When a server that keeps running will believe the clock.
    pub fn believed_from(self, clock: Time) -> Time {
        clock.plus_millis(millis(PATIENCE.saturating_sub(self.doubted.unwrap_or(PATIENCE))))
    }
}

pub fn millis(span: Duration) -> i64 {
    span.as_millis().try_into().unwrap_or(i64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MONTH: Option<Duration> = Some(Duration::from_secs(30 * 86_400));

    fn day(number: u32) -> Time {
        Time::start_of_day(20_000 + number)
    }

    #[test]
    fn a_leap_while_running_is_doubted_until_it_is_undone_or_a_week_old() {
        let leapt = TrustedTime::at(day(0)).after(DAY, day(366), MONTH);
        assert_eq!((leapt.now, leapt.believed_from(day(366))), (day(1), day(373)));
        let later = leapt.after(6 * DAY, day(372), MONTH);
        assert_eq!(later.now, day(7), "retention goes on at the true pace");
        assert_eq!(later.after(DAY, day(8), MONTH), TrustedTime::at(day(8)));
        assert_eq!(later.after(DAY, day(373), MONTH), TrustedTime::at(day(373)));
    }

    #[test]
    fn a_short_stop_and_a_step_back_are_believed() {
        let start =
            |clock, retention| TrustedTime::at(day(10)).after(Duration::ZERO, day(clock), retention).now;
        assert_eq!([start(17, MONTH), start(18, MONTH), start(0, MONTH)], [day(17), day(10), day(0)]);
        assert_eq!([start(11, Some(DAY)), start(12, Some(DAY))], [day(11), day(10)]);
    }
}
