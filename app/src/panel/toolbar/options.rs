//! How lines are shown, and taking them away as a file.

use leptos::prelude::*;
use logvane_model::LogFilter;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{
    clock::use_clock,
    navigation::use_navigation,
    panel::feed::Feed,
    preferences::{toggle_utc, toggle_wrap, use_preferences},
    text::use_lang,
    widgets::{Icon, Menu, menu_switch},
};

pub fn options(feed: Feed) -> AnyView {
    let (t, navigation, preferences) = (use_lang(), use_navigation(), use_preferences());
    let clock = use_clock();
    let export = move |label: &'static str, format: &str| {
        let zone =
            clock.zone_id().map(|zone| format!("&timezone={}", utf8_percent_encode(&zone, NON_ALPHANUMERIC)));
        let (zone, query) = (zone.unwrap_or_default(), query_of(feed.filter.get()));
        let href = format!("{}/api/v1/export?format={format}{zone}{query}", navigation.base());
        view! { <a class="item export" href=href target="_self" download>{Icon::Download.view()} {label}</a> }
    };
    let wraps = Signal::derive(move || preferences.read().wraps);
    let in_utc = Signal::derive(move || preferences.read().in_utc);
    view! {
        <Menu class="end quiet options" title=t.view_and_export() button=|| Icon::More.view()>
            {menu_switch(t.wrap_lines(), wraps, Callback::new(move |()| toggle_wrap(&navigation.base(), preferences)))}
            {menu_switch(t.times_in_utc(), in_utc, Callback::new(move |()| toggle_utc(&navigation.base(), preferences)))}
            {export(t.export_text(), "text")}
            {export(t.export_json(), "json")}
        </Menu>
    }
    .into_any()
}

/// Each parameter with an `&` before it.
fn query_of(
    LogFilter { q, instance, pipeline, node, process, level, subtask, since, until }: LogFilter,
) -> String {
    let parameters = [
        ("q", q),
        ("instance", instance),
        ("pipeline", pipeline),
        ("node", node),
        ("process", process),
        ("level", level),
        ("subtask", subtask.map(|number| number.to_string())),
        ("since", since),
        ("until", until),
    ];
    let pair = |(name, value): (&str, Option<String>)| {
        Some(format!("&{name}={}", utf8_percent_encode(&value?, NON_ALPHANUMERIC)))
    };
    parameters.into_iter().filter_map(pair).collect()
}
