//! The present, and times in the reader's zone, which only the browser knows.

use js_sys::Date;
use leptos::prelude::*;
use logvane_model::Time;

use crate::browser::{self, Task};

const TICK_MS: u32 = 5000;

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
        let at = Date::new(&(time.millis() as f64).into());
        Self {
            date: format!("{:04}-{:02}-{:02}", at.get_full_year(), at.get_month() + 1, at.get_date()),
            time: format!("{:02}:{:02}:{:02}", at.get_hours(), at.get_minutes(), at.get_seconds()),
            millis: at.get_milliseconds(),
            minutes_east: -at.get_timezone_offset() as i32,
        }
    }

    /// Reads the value of a `datetime-local` input.
    pub fn parse(text: &str) -> Option<Time> {
        let millis = Date::parse(text);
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
