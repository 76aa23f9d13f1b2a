//! The panel's controls. Each filter reads and writes the URL.

mod choices;
mod completion;
mod options;
mod search;
mod time_range;

use leptos::prelude::*;

use super::feed::{Connection, Feed};
use crate::{Address, address::Key, text::use_lang};

pub fn toolbar(feed: Feed, scope: AnyView, parallelism: Signal<u32>, actions: Option<AnyView>) -> AnyView {
    view! {
        <div class="toolbar">
            {scope}
            {search::search_box(feed)}
            {choices::level_menu()}
            {choices::subtask_menu(feed, parallelism)}
            {time_range::time_menu()}
            {super::patterns::switch()}
            {actions}
            {live_switch(feed)}
            {options::options(feed)}
        </div>
        {search::fault(feed)}
    }
    .into_any()
}

/// Each filter that is set, in the words of its control.
pub fn filter_labels(address: &Address) -> Vec<String> {
    let t = use_lang();
    let labels = [
        address.get(Key::Search).map(str::to_owned),
        address.get(Key::Level).map(|level| choices::level_label(level, t)),
        address.get(Key::Subtask).map(|number| t.subtask_number(number)),
        time_range::label(address),
    ];
    labels.into_iter().flatten().collect()
}

fn live_switch(feed: Feed) -> AnyView {
    let t = use_lang();
    let state = Memo::new(move |_| match feed.connection.get() {
        Connection::NotNeeded => None,
        _ if feed.error.read().is_some() && !feed.loaded.get() => None,
        Connection::Refused => Some(("state bad", t.disconnected())),
        Connection::Reconnecting => Some(("state changing", t.reconnecting())),
        _ if !feed.following.get() => Some(("state none", t.paused())),
        Connection::Connecting => Some(("state none", t.connecting())),
        Connection::Open => Some(("state good", t.live())),
    });
    let toggle = move |_| match feed.connection.get_untracked() {
        Connection::Refused => feed.restart(),
        _ if feed.following.get_untracked() => feed.pause(),
        _ => feed.follow(),
    };
    view! {
        <button
            type="button"
            class="button live"
            hidden=move || state.get().is_none()
            title=move || if feed.following.get() { t.pause_following() } else { t.resume_following() }
            on:click=toggle
        >
            {move || state.get().map(|(class, label)| view! { <span class=class>{label}</span> })}
        </button>
    }
    .into_any()
}
