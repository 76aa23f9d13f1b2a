//! What the panel says besides its rows: notices, why it is empty, and what is new.

use leptos::prelude::*;
use logvane_model::{Error, Notice};

use super::{
    feed::{Feed, Side},
    toolbar::filter_labels,
};
use crate::{
    address::Key,
    clock::LocalTime,
    format,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, Tone, banner, empty_state, error_state, icon_button, link_button, loading, text_button},
};

pub fn banners(feed: Feed) -> AnyView {
    let t = use_lang();
    let notice = move |notice: &Notice| {
        let tone = if matches!(notice, Notice::DamagedBlock { .. }) { Tone::Warning } else { Tone::Note };
        banner(tone, "", t.notice(notice))
    };
    let has_skipped = Memo::new(move |_| feed.skipped.read().is_some());
    let skipped = move || {
        let count = move || {
            feed.skipped.get().filter(|count| *count > 0).map(|count| t.skipped(&t.lines(count, false)))
        };
        let dismiss = icon_button(Icon::Close, t.dismiss(), move || feed.skipped.set(None));
        // A screen reader would otherwise read out each new count.
        banner(Tone::Warning, "", view! { {t.tail_skipped()} <span aria-live="off">{count}</span> {dismiss} })
    };
    let searching = Memo::new(move |_| feed.searched.get().map(|(side, _)| (side, feed.stopped.get())));
    let error = move || {
        let error = feed.error.get().filter(|_| feed.loaded.get())?;
        Some(banner(Tone::Error, t.error_kind(error.kind), (t.error(&error), try_again(feed))))
    };
    view! {
        <div class="panel-banners">
            {move || feed.notices.read().iter().map(notice).collect_view()}
            {move || has_skipped.get().then(skipped)}
            {move || searching.get().map(|(side, is_stopped)| progress(feed, side, is_stopped))}
            {error}
        </div>
    }
    .into_any()
}

fn progress(feed: Feed, side: Side, is_stopped: bool) -> AnyView {
    let t = use_lang();
    let reached =
        move || feed.searched.get().map(|(_, it)| t.searched_to(&LocalTime::of(it.to).date_and_time()));
    let percent = move || feed.searched.get().and_then(|(_, searched)| searched.percent);
    let (heading, button) = match is_stopped {
        true => (t.search_stopped(), text_button(t.search_on(), move || feed.search_on(side))),
        false => (t.searching(), text_button(t.stop(), move || feed.stop_searching())),
    };
    let detail = view! {
        <progress max="100" value=percent aria-label=t.searching() hidden=move || is_stopped && percent().is_none() />
        <span>{reached}</span>
        {button}
    };
    banner(Tone::Note, heading, detail)
}

fn try_again(feed: Feed) -> AnyView {
    text_button(use_lang().try_again(), move || feed.restart())
}

/// Takes the place of the rows while there are none.
pub fn stand_in(feed: Feed, silent: ViewFn) -> AnyView {
    let navigation = use_navigation();
    let is_empty = Memo::new(move |_| feed.window.read().records().is_empty());
    let is_complete =
        Memo::new(move |_| feed.loaded.get() && feed.window.read().cursor(Side::Older).is_none());
    let is_searching = Memo::new(move |_| feed.searched.read().is_some());
    let content = move || match feed.error.get() {
        _ if is_complete.get() && navigation.address().is_filtered() => no_match(),
        _ if is_complete.get() => silent.run(),
        Some(error) => failed(error, feed),
        None if is_searching.get() => empty_state(Icon::Search, use_lang().nothing_so_far(), "", ()),
        None => loading(),
    };
    (move || is_empty.get().then(|| view! { <div class="stand-in">{content.clone()}</div> })).into_any()
}

fn failed(error: Error, feed: Feed) -> AnyView {
    let t = use_lang();
    if error.query.is_some() {
        return empty_state(Icon::Search, t.search_invalid(), t.search_invalid_detail(), ());
    }
    let navigation = use_navigation();
    let address = navigation.address();
    let whole = address
        .get(Key::Node)
        .map(|_| link_button(navigation.href_with(Key::Node, ""), t.see_whole_instance()));
    error_state(error, (try_again(feed), address.is_filtered().then(clear_filters), whole))
}

fn no_match() -> AnyView {
    let t = use_lang();
    let labels = filter_labels(&use_navigation().address());
    let filters =
        labels.into_iter().map(|label| view! { <span class="tag clip">{label}</span> }).collect_view();
    let next = view! { <div class="filter-tags">{filters}</div> {clear_filters()} };
    empty_state(Icon::Search, t.no_match(), t.no_match_detail(), next)
}

fn clear_filters() -> AnyView {
    let navigation = use_navigation();
    link_button(navigation.href(navigation.address().without(&Key::FILTERS)), use_lang().clear_filters())
}

pub fn pill(feed: Feed) -> AnyView {
    let t = use_lang();
    let label = move || match feed.unseen.get() {
        0 => t.jump_to_newest().into(),
        1 => t.one_new_line().into(),
        count => t.new_lines(&format::grouped(count)),
    };
    view! {
        <button type="button" class="pill" hidden=feed.following on:click=move |_| feed.follow()>
            {Icon::ArrowDown.view()}
            <span>{label}</span>
        </button>
    }
    .into_any()
}
