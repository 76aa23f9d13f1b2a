//! What the log panel is showing, and why that may be nothing.

use leptos::prelude::*;

use super::{Selection, Shown};
use crate::{
    Page,
    address::Key,
    frame::use_overview,
    navigation::use_navigation,
    pages::way_to_files,
    text::use_lang,
    widgets::{Icon, empty_state, icon_button, link_button},
};

pub(super) fn chip(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let chip = move || {
        let selection = shown.selection.get();
        let is_part = selection.name().is_some();
        let (icon, name) = match selection {
            Selection::Whole => (Icon::Graph, t.whole_instance().into()),
            Selection::Build => (Icon::Lines, t.build_log().into()),
            Selection::Node { name, .. } => (Icon::Node, name),
            Selection::Chain { name, .. } => (Icon::Chain, name),
        };
        let clear =
            || icon_button(Icon::Close, t.show_whole_instance(), move || navigation.set(Key::Node, ""));
        let title = name.clone();
        view! {
            <div class="scope" class:part=is_part>
                {icon.view()}
                <h2 class="clip" title=title>{name}</h2>
                {is_part.then(clear)}
            </div>
        }
    };
    chip.into_any()
}

pub(super) fn silent(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let has_lines = shown.counts.read().as_ref().is_none_or(|counts| counts.total.total() > 0);
    let whole = || link_button(navigation.href_with(Key::Node, ""), t.see_whole_instance());
    match shown.selection.get() {
        Selection::Build => empty_state(Icon::Lines, t.build_silent(), t.build_silent_detail(), whole()),
        Selection::Node { .. } | Selection::Chain { .. } if has_lines => {
            empty_state(Icon::Lines, t.node_silent(), t.node_silent_detail(), whole())
        }
        _ => instance_silent(shown),
    }
}

fn instance_silent(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let overview = use_overview().value.get().unwrap_or_default();
    let detail = match overview.topics.join(", ").as_str() {
        "" => t.instance_silent_without_kafka().into(),
        topics => t.instance_silent_with_kafka(topics),
    };
    let cluster = shown.view.read().instance.cluster.clone();
    let watched = cluster.filter(|name| overview.clusters.iter().any(|it| it.name == *name));
    let next = match watched {
        Some(name) => way_to_files(&name),
        None => link_button(navigation.href(Page::Explore), t.open_explore()),
    };
    empty_state(Icon::Lines, t.instance_silent(), detail, next)
}
