//! Offers to search everywhere for text that the reader has selected in a line.

use leptos::{ev, html, prelude::*};
use logvane_model::query;
use wasm_bindgen::JsCast;
use web_sys::{DomRect, Element, MouseEvent};

use super::feed::Feed;
use crate::{
    Address, Page,
    address::Key,
    browser::{self, set_style},
    navigation::use_navigation,
    text::use_lang,
    widgets::Icon,
};

const LONGEST_BYTES: usize = 200;
/// Room that the offer needs above the text, in pixels.
const HEIGHT: f64 = 34.0;

/// Where a page shows every line that has this value whole, whatever node it is on.
pub fn tracing(from: Address, text: &str) -> Address {
    let everywhere = from.without(&Key::FILTERS).without(&[Key::Node, Key::Process, Key::Tab, Key::View]);
    everywhere.with(Key::Search, &query::whole_term(text))
}

pub fn offer(feed: Feed) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let (link, text) = (NodeRef::<html::A>::new(), RwSignal::new(None::<String>));
    let look = move || {
        let found = selected_in_log();
        if let (Some((_, area)), Some(link)) = (&found, link.get_untracked()) {
            feed.pause();
            set_style(&link, "left", &format!("min({}px, 100vw - 360px)", area.left().round()));
            set_style(&link, "top", &format!("{}px", (area.top() - HEIGHT).round()));
        }
        text.set(found.map(|(text, _)| text));
    };
    // A click clears a selection only after this event.
    browser::on_window(ev::pointerup, move |_| {
        request_animation_frame(move || _ = text.try_get_untracked().map(|_| look()))
    });
    browser::on_window(ev::wheel, move |_| crate::poll::set_if_changed(text, None));
    Effect::new(move || {
        feed.filter.track();
        text.set(None);
    });
    let label = move || {
        let is_on_graph = matches!(navigation.address().page, Page::Instance(_));
        if is_on_graph { t.find_on_graph() } else { t.find_everywhere() }
    };
    view! {
        <a
            class="button primary selected-text"
            node_ref=link
            hidden=move || text.read().is_none()
            href=move || text.get().map(|text| navigation.href(tracing(navigation.address(), &text)))
            on:mousedown=|press: MouseEvent| press.prevent_default()
            on:click=|_| _ = window().get_selection().ok().flatten().map(|it| it.remove_all_ranges())
        >
            {Icon::Search.view()}
            {label}
            <code class="clip">{text}</code>
        </a>
    }
    .into_any()
}

/// Only within one message, since a search cannot span columns. A double click takes just a part of
/// `A-1234`, so a value that the selection cuts is taken whole.
fn selected_in_log() -> Option<(String, DomRect)> {
    let selection = window().get_selection().ok()??;
    let range = selection.get_range_at(0).ok()?;
    let around = range.common_ancestor_container().ok()?;
    let element =
        around.parent_element().filter(|_| !around.is_instance_of::<Element>()).or(around.dyn_into().ok())?;
    let message = element.closest(".log .headline, .log .cause, .log pre").ok()??;
    let up_to_its_end = range.clone_range();
    up_to_its_end.set_start(&message, 0).ok()?;
    let (selected, line) = (String::from(range.to_string()), message.text_content()?);
    let start = String::from(up_to_its_end.to_string()).len().checked_sub(selected.trim_start().len())?;
    let part = start..start + selected.trim().len();
    line.get(part.clone())?;
    let text = &line[query::whole_around(&line, part)];
    (!text.is_empty() && text.len() <= LONGEST_BYTES && !text.contains('\n'))
        .then(|| (text.to_owned(), range.get_bounding_client_rect()))
}
