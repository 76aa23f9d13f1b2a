//! Moments, to the millisecond, and the ways that people write them.

use std::{fmt, str::FromStr};

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use crate::{Error, Reason, text_form::serde_as_text};

const DAY_MILLIS: i64 = 86_400_000;

/// Milliseconds since 1970, up to the year 9999. Its text form is RFC 3339 in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    pub const MIN: Self = Self(0);
    pub const MAX: Self = Self(253_402_128_000_000);

    /// The nearest moment in range.
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(Self::MIN.0, Self::MAX.0))
    }

    /// The system clock. Browsers have none that Rust's standard library can read.
    #[cfg(not(target_family = "wasm"))]
    pub fn now() -> Self {
        Self::from_millis(Timestamp::now().as_millisecond())
    }

    pub const fn millis(self) -> i64 {
        self.0
    }

    pub fn plus_millis(self, millis: i64) -> Self {
        Self::from_millis(self.0.saturating_add(millis))
    }

    /// Days since 1970, in UTC.
    pub const fn day(self) -> u32 {
        (self.0 / DAY_MILLIS) as u32
    }

    pub fn start_of_day(day: u32) -> Self {
        Self::from_millis(i64::from(day) * DAY_MILLIS)
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }

    /// Reads `15m` (that long before `now`), RFC 3339, a date with or without a time of day in
    /// `zone`, or milliseconds since 1970.
    pub fn from_user(text: &str, now: Self, zone: &TimeZone) -> Result<Self, Error> {
        let text = text.trim();
        let ago = || Self::span_from_user(text).ok().map(|span| now.plus_millis(-span));
        // Fewer digits are more likely seconds, or a length of time without its unit.
        let epoch = || text.parse().ok().filter(|_| text.len() >= 12).map(Self::from_millis);
        let local = || {
            let local: DateTime = text.parse().ok()?;
            let moment = zone.to_timestamp(local).ok()?;
            Some(Self::from_millis(moment.as_millisecond()))
        };
        (text == "now")
            .then_some(now)
            .or_else(ago)
            .or_else(epoch)
            .or_else(|| text.parse().ok())
            .or_else(local)
            .ok_or_else(|| {
                Error::invalid(format!(
                    "`{text}` is not a time; write 15m, 2h, 7d, 2027-01-02 or 2027-01-02T10:00:00Z"
                ))
                .because(Reason::BadTime)
                .about(text)
            })
    }

    /// Reads a length of time such as `90s`, `1h30m` or `7d`, in milliseconds.
    pub fn span_from_user(text: &str) -> Result<i64, Error> {
        let units = [
            ("ms", 1),
            ("s", 1000),
            ("m", 60_000),
            ("h", 3_600_000),
            ("d", DAY_MILLIS),
            ("w", 7 * DAY_MILLIS),
        ];
        let read = || {
            let (mut rest, mut total) = (text, 0_i64);
            loop {
                let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
                let (unit, millis) = units.iter().find(|(unit, _)| tail.starts_with(unit))?;
                total = total.saturating_add(number.parse::<i64>().ok()?.saturating_mul(*millis));
                rest = &tail[unit.len()..];
                if rest.is_empty() {
                    return Some(total);
                }
            }
        };
        read().ok_or_else(|| {
            Error::invalid(format!("`{text}` is not a length of time; write 90s, 15m, 12h or 7d"))
        })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let moment: Timestamp =
            text.parse().map_err(|_| Error::invalid(format!("`{text}` is not an RFC 3339 time")))?;
        Ok(Self::from_millis(moment.as_millisecond()))
    }
}

serde_as_text!(Time, "RFC 3339, in UTC, to the millisecond");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_way_of_writing_a_time() {
        let now: Time = "2027-01-02T10:00:00Z".parse().unwrap();
        let shanghai = TimeZone::fixed(jiff::tz::offset(8));
        let read = |text| Time::from_user(text, now, &shanghai).unwrap().to_string();
        assert_eq!(read("now"), "2027-01-02T10:00:00.000Z");
        assert_eq!(read("15m"), "2027-01-02T09:45:00.000Z");
        assert_eq!(read("1h30m"), "2027-01-02T08:30:00.000Z");
        assert_eq!(read("2027-01-02T10:00:00.25+01:00"), "2027-01-02T09:00:00.250Z");
        assert_eq!(read("2027-01-02 10:00:00,123"), "2027-01-02T02:00:00.123Z");
        assert_eq!(read("2027-01-02"), "2027-01-01T16:00:00.000Z");
        assert_eq!(read("1798884000000"), "2027-01-02T10:00:00.000Z");
        assert_eq!(read("99999999999999w"), "1970-01-01T00:00:00.000Z");
    }

    #[test]
    fn refuses_what_could_mean_two_things() {
        for text in ["", "15", "1798884000", "01/02/2027", "yesterday", "5 m", "m"] {
            assert!(Time::from_user(text, Time::MIN, &TimeZone::UTC).is_err(), "{text}");
        }
    }

    #[test]
    fn the_last_moment_survives_its_text_form() {
        assert_eq!(Time::MAX.to_string().parse(), Ok(Time::MAX));
    }
}
