//! Small parts that several pages share.

mod choices;
mod dialog;
mod failure;
mod find;
mod help;
mod icon;
mod menu;
mod message;
mod pattern;
mod popover;
mod status;

use std::hash::Hash;

use leptos::prelude::*;

use crate::{browser, text::use_lang};

pub use choices::{Choice, Choices};
pub use dialog::dialog;
pub use failure::{cause_chain, root_cause, trace_on_request};
pub use find::find_box;
pub use help::{Help, use_help};
pub use icon::{Icon, logo};
pub use menu::{Menu, menu_link, menu_switch};
pub use message::{Tone, banner, empty_state, error_banner, error_state, loading};
pub use pattern::{level_class, pattern_text, sparkline};
pub use status::{age, cluster_health, job_state, moment, outcome};

const COPIED_MS: u32 = 1500;

/// Builds a view anew, with new state, whenever `key` changes.
pub fn keyed<K>(key: Memo<K>, draw: impl Fn(K) -> AnyView + Clone + Send + 'static) -> AnyView
where
    K: Clone + Eq + Hash + Send + Sync + 'static,
{
    view! { <For each=move || [key.get()] key=K::clone children=draw /> }.into_any()
}

pub fn icon_button(icon: Icon, label: &'static str, pressed: impl Fn() + 'static) -> AnyView {
    let pressed: Box<dyn Fn()> = Box::new(pressed);
    view! {
        <button type="button" class="icon-button" title=label aria-label=label on:click=move |_| pressed()>
            {icon.view()}
        </button>
    }
    .into_any()
}

pub fn icon_link(icon: Icon, label: &'static str, href: String) -> AnyView {
    view! { <a class="icon-button" href=href title=label aria-label=label>{icon.view()}</a> }.into_any()
}

/// A button that is on or off.
pub fn toggle(icon: Icon, label: &'static str, is_on: Signal<bool>, pressed: Callback<()>) -> AnyView {
    view! {
        <button
            type="button"
            class="icon-button"
            title=label
            aria-label=label
            aria-pressed=move || is_on.get().to_string()
            on:click=move |_| pressed.run(())
        >
            {icon.view()}
        </button>
    }
    .into_any()
}

pub fn text_button(label: &'static str, pressed: impl Fn() + 'static) -> AnyView {
    let pressed: Box<dyn Fn()> = Box::new(pressed);
    view! { <button type="button" class="button" on:click=move |_| pressed()>{label}</button> }.into_any()
}

pub fn link_button(href: String, label: impl Into<String>) -> AnyView {
    view! { <a class="button" href=href>{label.into()}</a> }.into_any()
}

pub fn quiet_link(href: String, label: &'static str) -> AnyView {
    view! { <a class="button quiet" href=href>{label}</a> }.into_any()
}

/// A name and its value, for a `dl` of the class `facts`.
pub fn fact(name: &'static str, value: AnyView) -> AnyView {
    view! { <div><dt>{name}</dt><dd>{value}</dd></div> }.into_any()
}

/// A cluster's replies shape the URLs of its pages, so only web addresses may become links.
pub fn is_web_address(url: &str) -> bool {
    url.starts_with("http://") || url.starts_with("https://")
}

/// A link to Flink's own UI.
pub fn flink_link(url: String) -> AnyView {
    let t = use_lang();
    let link = is_web_address(&url).then(|| {
        view! {
            <a class="button quiet" href=url target="_blank" rel="noreferrer">
                {t.open_in_flink()}
                {Icon::External.view()}
            </a>
        }
    });
    link.into_any()
}

pub fn copy_button(text: impl Fn() -> String + 'static) -> AnyView {
    labelled_copy_button(use_lang().copy(), Box::new(text))
}

pub fn labelled_copy_button(label: &'static str, text: Box<dyn Fn() -> String>) -> AnyView {
    let (t, copied) = (use_lang(), RwSignal::new(false));
    let copy = move |_| {
        browser::copy(&text());
        copied.set(true);
        leptos::task::spawn_local(async move {
            browser::sleep(COPIED_MS).await;
            copied.try_set(false);
        });
    };
    view! {
        <button type="button" class="button quiet copy" on:click=copy>
            {move || if copied.get() { Icon::Check } else { Icon::Copy }.view()}
            <span>{move || if copied.get() { t.copied() } else { label }}</span>
        </button>
    }
    .into_any()
}

/// A line for the reader's shell, with a button that copies it.
pub fn command(text: String) -> AnyView {
    view! { <div class="command"><code>{text.clone()}</code> {copy_button(move || text.clone())}</div> }
        .into_any()
}
