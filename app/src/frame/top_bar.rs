//! The logo, the sections, and the language and theme switches.

use leptos::prelude::*;

use crate::{
    Page,
    navigation::use_navigation,
    preferences::{choose_lang, toggle_theme},
    text::use_lang,
    widgets::{Icon, icon_button, logo},
};

pub fn top_bar(page: Memo<Page>) -> AnyView {
    let (t, navigation, preferences) = (use_lang(), use_navigation(), expect_context());
    let section = move || match page.get() {
        Page::Instance(_) | Page::Cluster(_) => Page::Pipelines,
        page => page,
    };
    let link = move |to: Page, label: &'static str| {
        let href = navigation.href(to.clone());
        view! { <a href=href aria-current=move || (section() == to).then_some("page")>{label}</a> }
    };
    view! {
        <header class="top-bar">
            <a class="brand" href=navigation.href(Page::Pipelines)>{logo()} "Logvane"</a>
            <nav>{link(Page::Pipelines, t.pipelines())} {link(Page::Explore, t.explore())}</nav>
            <button
                type="button"
                class="button quiet"
                lang=t.other().tag()
                on:click=move |_| choose_lang(&navigation.base(), t.other())
            >
                {t.other().own_name()}
            </button>
            {icon_button(Icon::Theme, t.toggle_theme(), move || toggle_theme(&navigation.base(), preferences))}
        </header>
    }
    .into_any()
}
