//! The virtual list: only the rows near the screen are in the document.

mod keys;
mod layout;
mod scroller;

use std::sync::Arc;

use leptos::prelude::*;
use logvane_model::Record;
use web_sys::{Element, MouseEvent};

use self::scroller::{Scroller, version_of};
use super::{
    feed::{Feed, Side},
    record::{Origins, RowContext, RowState, row},
};
use crate::{
    address::Key,
    browser::SizeWatch,
    clock::{LocalTime, use_clock},
    navigation::{Navigation, use_navigation},
    preferences::use_preferences,
    text::use_lang,
};

const ROWS_PER_GENERATION: usize = 2000;

pub fn list(feed: Feed, origins: Signal<Origins>) -> AnyView {
    let (t, clock, navigation) = (use_lang(), use_clock(), use_navigation());
    let scroller = Scroller::new(feed);
    let Scroller { viewport, canvas, rows, drawn, .. } = scroller;
    let current = RwSignal::new(None);
    let opened = Callback::new(move |id| {
        current.set(Some(id));
        scroller.reveal(id, false);
    });
    let context = RowContext { origins, open: RwSignal::default(), current, opened };
    let on_key = keys::listen(feed, scroller, context);
    let preferences = use_preferences();

    Effect::new(move || {
        if let (Some(line), true) = (feed.line.get(), feed.loaded.get()) {
            current.set(Some(line));
            scroller.reveal(line, true);
        }
    });
    Effect::new(move || {
        if feed.following.get() {
            current.set(None);
        }
    });

    Effect::new(move || {
        feed.window.track();
        feed.following.track();
        scroller.settle_soon();
    });
    // A record's place can differ between filters, so no row outlives the filter that it came with.
    Effect::new(move || {
        feed.filter.track();
        drawn.set(Vec::new());
        context.open.write().clear();
    });
    let watch = StoredValue::new_local(None);
    Effect::new(move || {
        if let (Some(viewport), Some(rows)) = (viewport.get(), rows.get()) {
            watch.set_value(SizeWatch::new(&[&viewport, &rows], move || scroller.settle_soon()));
        }
    });

    let has_other_days = Memo::new(move |_| {
        let date = |time| LocalTime::of(time).date;
        let window = feed.window.read();
        let mut ends = window.records().first().into_iter().chain(window.records().last());
        ends.any(|record| date(record.time) != date(clock.now()))
    });
    let has_subtasks = Memo::new(move |_| feed.window.read().records().iter().any(|it| it.subtask.is_some()));
    let has_origins = Memo::new(move |_| {
        let origins = origins.read();
        feed.window.read().records().iter().any(|record| origins.of(record, t).is_some())
    });
    let has_older = Memo::new(move |_| feed.window.read().cursor(Side::Older).is_some());
    let head = move || if has_older.get() { t.loading() } else { t.no_earlier_lines() };
    view! {
        <div
            class="log"
            class:with-dates=has_other_days
            class:with-subtasks=has_subtasks
            class:with-origins=has_origins
            class:one-line=move || !preferences.read().wraps
            role="group"
            tabindex="0"
            aria-label=t.log_lines()
            aria-busy=move || (!feed.loaded.get()).to_string()
            node_ref=viewport
            on:keydown=on_key
            on:click=move |click| _ = mark_the_way_back(&click, navigation)
            on:scroll=move |_| scroller.settle()
        >
            <div class="log-canvas" node_ref=canvas>
                <div class="log-head">{head}</div>
                <div class="log-rows" node_ref=rows>
                    {rows_in_generations(feed, drawn, context)}
                </div>
            </div>
        </div>
    }
    .into_any()
}

/// A reader who leaves by a link in a row returns to that row with Back, and not to the newest.
fn mark_the_way_back(click: &MouseEvent, navigation: Navigation) -> Option<()> {
    let link = event_target::<Element>(click).closest("a").ok()??;
    let line = link.closest(".row").ok()??.get_attribute("data-id")?;
    navigation.replace(navigation.address_untracked().with(Key::Line, &line));
    Some(())
}

/// Leptos remembers a little of every row that a list ever had, and of every effect that ever read
/// a signal. So rows read through memos, and those and the list are made anew from time to time.
fn rows_in_generations(feed: Feed, drawn: RwSignal<Vec<Arc<Record>>>, context: RowContext) -> AnyView {
    let made = RwSignal::new(0);
    // Not under a reader who has paused, and may have selected some text.
    let generation = Memo::new(move |before: Option<&usize>| match before {
        Some(before) if !feed.following.get() => *before,
        _ => made.get() / ROWS_PER_GENERATION,
    });
    let list = move || {
        // A memo that is only tracked is never worked out.
        generation.get();
        let state = RowState::of(context);
        let draw = move |record| {
            *made.write() += 1;
            row(record, context, state)
        };
        view! { <For each=move || drawn.get() key=version_of children=draw /> }
    };
    list.into_any()
}
