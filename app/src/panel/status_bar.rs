//! Below the rows: how many match, which days they are from, and the way to the keys.

use leptos::prelude::*;
use logvane_operations as operations;

use super::feed::Feed;
use crate::{
    clock::{LocalTime, use_clock},
    poll::poll_while,
    text::use_lang,
    widgets::use_help,
};

const COUNT_PERIOD_MS: u32 = 3000;

pub fn status_bar(feed: Feed) -> AnyView {
    let (t, clock, help) = (use_lang(), use_clock(), use_help());
    let count = poll_while(None, COUNT_PERIOD_MS, move || feed.filter_to_count(), operations::count);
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
            <strong class="grow" role="status">{feed.remark}</strong>
            <span class="hint"><kbd>"/"</kbd> {t.hint_search()}</span>
            <button type="button" class="hint" on:click=move |_| help.open()><kbd>"?"</kbd> {t.hint_keys()}</button>
        </div>
    }
    .into_any()
}
