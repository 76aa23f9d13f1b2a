//! A time as it was read, from text or from a number in any unit.

use logvane_model::Time;
use serde_json::Value;

use super::{Stamp, Zone};

/// As seconds this is the year 5138, and as milliseconds 1973. So its size tells a number's unit.
const LAST_SECOND: f64 = 1e11;
const LAST_MILLI: i64 = 100_000_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    pub time: Time,
    /// Its second meaning, in an hour that a clock change repeats.
    pub later: Option<Time>,
}

impl Moment {
    /// `None` before 1970 and at the end of time, where no search would reach it.
    pub(super) fn either([first, second]: [i64; 2]) -> Option<Self> {
        let later = (second > first).then(|| Time::from_millis(second));
        (Time::MIN.millis()..Time::MAX.millis())
            .contains(&first)
            .then(|| Self { time: Time::from_millis(first), later })
    }

    /// A number that should count milliseconds, but may count micro- or nanoseconds.
    pub fn from_millis(mut number: i64) -> Option<Self> {
        while number > LAST_MILLI {
            number /= 1000;
        }
        Self::either([number; 2])
    }

    /// A date and time, a number of any unit with or without quotes, or log4j's `instant`.
    pub fn from_json(value: &Value, zone: &Zone) -> Option<Self> {
        match value {
            Value::String(text) => {
                let mut stamp = Stamp::default();
                match stamp.read_iso(text.as_bytes()) {
                    Some(_) => stamp.time(zone),
                    // Fewer digits are more likely a date such as 20270102.
                    None => {
                        Self::from_number(&text.parse().ok().filter(|_| text.len() >= "1000000000".len())?)
                    }
                }
            }
            Value::Object(instant) => {
                let seconds = instant.get("epochSecond")?.as_i64()?;
                let nanos = instant.get("nanoOfSecond").and_then(Value::as_i64).unwrap_or(0);
                Self::either([seconds.checked_mul(1000)?.checked_add(nanos / 1_000_000)?; 2])
            }
            Value::Number(number) => Self::from_number(number),
            _ => None,
        }
    }

    fn from_number(number: &serde_json::Number) -> Option<Self> {
        match number.as_f64()? {
            seconds if seconds <= LAST_SECOND => Self::from_millis((seconds * 1000.0).round() as i64),
            large if large < i64::MAX as f64 => Self::from_millis(number.as_i64().unwrap_or(large as i64)),
            _ => None,
        }
    }
}
