//! The handle between the graph and the log.

use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::{
    Preferences,
    navigation::use_navigation,
    preferences::{choose_graph_share, use_preferences},
    text::use_lang,
};

const KEY_STEP: u8 = 4;

pub fn divider() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let preferences = use_preferences();
    let share = move || preferences.read().graph_share;
    let choose = move |share| choose_graph_share(&navigation.base(), preferences, share);
    let grab = |pointer: PointerEvent| {
        _ = event_target::<Element>(&pointer).set_pointer_capture(pointer.pointer_id())
    };
    let drag = move |pointer: PointerEvent| {
        let handle = event_target::<Element>(&pointer);
        if let Some(split) =
            handle.parent_element().filter(|_| handle.has_pointer_capture(pointer.pointer_id()))
        {
            let area = split.get_bounding_client_rect();
            choose(((f64::from(pointer.client_y()) - area.top()) / area.height() * 100.0).round() as u8);
        }
    };
    let nudge = move |key: KeyboardEvent| match key.key().as_str() {
        "ArrowUp" => choose(share().saturating_sub(KEY_STEP)),
        "ArrowDown" => choose(share() + KEY_STEP),
        _ => {}
    };
    view! {
        <div
            class="divider"
            role="separator"
            tabindex="0"
            aria-label=t.resize_graph()
            aria-valuenow=share
            aria-valuemax=Preferences::MAX_GRAPH_SHARE
            on:pointerdown=grab
            on:pointermove=drag
            on:keydown=nudge
            on:dblclick=move |_| choose(Preferences::DEFAULT_GRAPH_SHARE)
        ></div>
    }
    .into_any()
}
