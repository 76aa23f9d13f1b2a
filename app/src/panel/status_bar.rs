//! Below the rows: how many match, which days they are from, and the keys.

use leptos::prelude::*;

use super::feed::Feed;
use crate::{
    calls,
    clock::{LocalTime, use_clock},
    poll::poll,
    text::use_lang,
};

const COUNT_PERIOD_MS: u32 = 3000;

pub fn status_bar(feed: Feed) -> AnyView {
    let (t, clock) = (use_lang(), use_clock());
    let count = poll(None, COUNT_PERIOD_MS, move || feed.filter.get(), calls::count);
    let count = move || count.value.get().filter(|_| count.is_current.get());
    let days = Memo::new(move |_| {
        let window = feed.window.read();
        let first = LocalTime::of(window.records().first()?.time).date;
        let last = LocalTime::of(window.records().last()?.time).date;
        Some(if first == last { first } else { format!("{first} – {last}") })
    });
    view! {
        <div class="status-bar">
            <span class="count">{move || count().map(|it| t.lines(it.count, it.at_least))}</span>
            <span>{days}</span>
            <span>{move || clock.local(clock.now()).map(|now| t.times_in(&now.zone()))}</span>
            <div class="spacer"></div>
            <span class="hint"><kbd>"/"</kbd> {t.hint_search()}</span>
            <span class="hint"><kbd>"End"</kbd> {t.hint_newest()}</span>
        </div>
    }
    .into_any()
}
