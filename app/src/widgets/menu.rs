//! A button that opens a small panel of links or fields.

use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent};

use super::{Icon, popover::popover};
use crate::browser;

#[component]
pub fn Menu(
    /// Extra classes: `end` aligns the panel with the button's right edge, `quiet` drops its border.
    #[prop(optional)]
    class: &'static str,
    /// Names the button where its content does not.
    #[prop(optional)]
    title: Option<&'static str>,
    /// Whether it holds a choice other than the default.
    #[prop(optional, into)]
    chosen: Signal<bool>,
    #[prop(into)] button: ViewFn,
    children: ChildrenFn,
) -> impl IntoView {
    let open = RwSignal::new(false);
    let (root, trigger) = (NodeRef::<html::Div>::new(), NodeRef::<html::Button>::new());
    let close = move || {
        open.set(false);
        trigger.get_untracked().map(|button| button.focus());
    };
    let close_if_outside = move |event: &Event| {
        let target = event.target().and_then(|target| target.dyn_into().ok());
        if open.get_untracked() && root.get_untracked().is_some_and(|root| !root.contains(target.as_ref())) {
            open.set(false);
        }
    };
    browser::on_window(ev::pointerdown, move |event| close_if_outside(&event));
    browser::on_window(ev::focusin, move |event| close_if_outside(&event));
    let on_key = move |key: KeyboardEvent| {
        if !open.get_untracked() {
            return;
        }
        match key.key().as_str() {
            "Escape" => close(),
            "ArrowDown" if browser::is_shortcut(&key) => focus_item(&key, root, true),
            "ArrowUp" if browser::is_shortcut(&key) => focus_item(&key, root, false),
            _ => return,
        }
        key.prevent_default();
    };
    let close_on_link = move |click: ev::MouseEvent| {
        if event_target::<Element>(&click).closest("a").ok().flatten().is_some() {
            close();
        }
    };
    view! {
        <div
            class=format!("menu {class}")
            node_ref=root
            on:keydown=on_key
            on:click=close_on_link
            on:submit=move |_| close()
        >
            <button
                type="button"
                class="button"
                class:chosen=chosen
                title=title
                aria-expanded=move || open.get().to_string()
                node_ref=trigger
                on:click=move |_| open.update(|open| *open = !*open)
            >
                {button.run()}
            </button>
            {move || open.get().then(|| popover(untrack(|| children())))}
        </div>
    }
    .into_any()
}

fn focus_item(key: &KeyboardEvent, root: NodeRef<html::Div>, down: bool) {
    let current = event_target::<Element>(key);
    let next = match (current.matches(".item").unwrap_or(false), down) {
        (true, true) => current.next_element_sibling(),
        (true, false) => current.previous_element_sibling(),
        (false, _) => root.get_untracked().and_then(|root| root.query_selector(".item").ok()?),
    };
    next.map(|item| item.unchecked_into::<HtmlElement>().focus());
}

pub fn menu_link(href: String, is_current: bool, content: impl IntoAny) -> AnyView {
    item(href, is_current, content.into_any())
}

fn item(href: String, is_current: bool, content: AnyView) -> AnyView {
    view! {
        <a class="item" href=href aria-current=is_current.then_some("true")>
            {Icon::Check.view()}
            {content}
        </a>
    }
    .into_any()
}

/// An item that is ticked or not.
pub fn menu_switch(label: &'static str, is_on: Signal<bool>, pressed: Callback<()>) -> AnyView {
    view! {
        <button type="button" class="item" aria-pressed=move || is_on.get().to_string() on:click=move |_| pressed.run(())>
            {Icon::Check.view()}
            {label}
        </button>
    }
    .into_any()
}
