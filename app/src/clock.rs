//! The present, and times in the reader's zone, which only the browser knows.

use std::cell::Cell;

use js_sys::{Date, Intl::DateTimeFormat, Reflect};
use leptos::prelude::*;
use logvane_model::Time;

use crate::browser::{self, Task};

const TICK_MS: u32 = 5000;

thread_local! {
    static IN_UTC: Cell<bool> = const { Cell::new(false) };
}

/// Times that are already drawn stay as they are, so the caller draws the page anew.
pub fn show_utc(in_utc: bool) {
    IN_UTC.set(in_utc);
}

#[derive(Clone, Copy)]
pub struct Clock {
    now: RwSignal<Time>,
    in_browser: RwSignal<bool>,
}

pub fn use_clock() -> Clock {
    expect_context()
}

impl Clock {
    pub fn provide(server_now: Time) {
        let clock = Self { now: RwSignal::new(server_now), in_browser: RwSignal::new(false) };
        provide_context(clock);
        Effect::new(move || {
            clock.in_browser.set(true);
            Task::spawn_until_cleanup(async move {
                loop {
                    browser::sleep(TICK_MS).await;
                    clock.now.set(Time::from_millis(Date::now() as i64));
                }
            });
        });
    }

    pub fn now(self) -> Time {
        self.now.get()
    }

    pub fn seconds_since(self, time: Time) -> u64 {
        u64::try_from((self.now().millis() - time.millis()) / 1000).unwrap_or(0)
    }

    /// The zone that times are shown in, such as `Asia/Shanghai`. Missing for UTC, and on the server.
    pub fn zone_id(self) -> Option<String> {
        if !self.in_browser.get() || IN_UTC.get() {
            return None;
        }
        let options = DateTimeFormat::default().resolved_options();
        Reflect::get(&options, &"timeZone".into()).ok()?.as_string()
    }

    /// Missing on the server.
    pub fn local(self, time: Time) -> Option<LocalTime> {
        self.in_browser.get().then(|| LocalTime::of(time))
    }
}

pub struct LocalTime {
    /// Like `2027-01-02`.
    pub date: String,
    /// Like `10:02:11`.
    pub time: String,
    pub millis: u32,
    minutes_east: i32,
}

impl LocalTime {
    /// Works only in the browser.
    pub fn of(time: Time) -> Self {
        let date_at = |time: i64| Date::new(&(time as f64).into());
        let minutes_east =
            if IN_UTC.get() { 0 } else { -date_at(time.millis()).get_timezone_offset() as i32 };
        let at = date_at(time.millis() + i64::from(minutes_east) * 60_000);
        Self {
            date: format!(
                "{:04}-{:02}-{:02}",
                at.get_utc_full_year(),
                at.get_utc_month() + 1,
                at.get_utc_date()
            ),
            time: format!(
                "{:02}:{:02}:{:02}",
                at.get_utc_hours(),
                at.get_utc_minutes(),
                at.get_utc_seconds()
            ),
            millis: at.get_utc_milliseconds(),
            minutes_east,
        }
    }

    /// Reads the value of a `datetime-local` input.
    pub fn parse(text: &str) -> Option<Time> {
        let millis = Date::parse(&format!("{text}{}", if IN_UTC.get() { "Z" } else { "" }));
        millis.is_finite().then(|| Time::from_millis(millis as i64))
    }

    pub fn date_and_time(&self) -> String {
        format!("{} {}", self.date, self.time)
    }

    pub fn zone(&self) -> String {
        zone_name(self.minutes_east)
    }
}

fn zone_name(minutes_east: i32) -> String {
    let sign = if minutes_east < 0 { '−' } else { '+' };
    match (minutes_east.abs() / 60, minutes_east.abs() % 60) {
        (0, 0) => "UTC".into(),
        (hours, 0) => format!("UTC{sign}{hours}"),
        (hours, minutes) => format!("UTC{sign}{hours}:{minutes:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_zones_by_their_offset() {
        assert_eq!([0, 480, -210].map(zone_name), ["UTC", "UTC+8", "UTC−3:30"]);
    }
}
