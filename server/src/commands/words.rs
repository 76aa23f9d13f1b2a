//! Numbers, times and names, as a terminal shows them.

use std::{borrow::Cow, sync::LazyLock};

use indicatif::HumanCount;
use jiff::tz::TimeZone;
use logvane_model::Time;

pub static LOCAL_ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// `1 record`, `12,000 records`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

/// To the second, in this machine's zone.
pub fn local_time(time: Time) -> String {
    LOCAL_ZONE.to_datetime(time.timestamp()).strftime("%F %T").to_string()
}

/// A name from Flink or a file system must not steer the terminal.
pub fn printable(name: &str) -> Cow<'_, str> {
    if name.contains(char::is_control) {
        name.replace(char::is_control, "\u{fffd}").into()
    } else {
        name.into()
    }
}
