//! Small parts that several pages share.

mod icon;
mod menu;
mod message;
mod status;

use std::hash::Hash;

use leptos::prelude::*;

use crate::{browser, text::use_lang};

pub use icon::{Icon, logo};
pub use menu::{Menu, menu_link};
pub use message::{Tone, banner, empty_state, error_banner, error_state, loading};
pub use status::{age, cluster_health, job_state};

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

pub fn link_button(href: String, label: impl Into<String>) -> AnyView {
    view! { <a class="button" href=href>{label.into()}</a> }.into_any()
}

/// A link to Flink's own UI. A cluster's replies shape the URL, so only web addresses become links.
pub fn flink_link(url: String) -> AnyView {
    let t = use_lang();
    let is_web = url.starts_with("http://") || url.starts_with("https://");
    let link = is_web.then(|| {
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
    let t = use_lang();
    let text: Box<dyn Fn() -> String> = Box::new(text);
    let (available, copied) = (RwSignal::new(false), RwSignal::new(false));
    Effect::new(move || available.set(browser::can_copy()));
    let copy = move |_| {
        browser::copy(&text());
        copied.set(true);
        leptos::task::spawn_local(async move {
            browser::sleep(COPIED_MS).await;
            copied.try_set(false);
        });
    };
    view! {
        <button type="button" class="button quiet copy" hidden=move || !available.get() on:click=copy>
            {move || if copied.get() { Icon::Check } else { Icon::Copy }.view()}
            <span>{move || if copied.get() { t.copied() } else { t.copy() }}</span>
        </button>
    }
    .into_any()
}
