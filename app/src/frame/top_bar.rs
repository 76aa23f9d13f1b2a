//! The logo, the sections, who is signed in, and the language and theme switches.

use leptos::prelude::*;

use super::{use_jump, use_overview};
use crate::{
    Page,
    navigation::use_navigation,
    preferences::{choose_lang, toggle_theme, use_preferences},
    text::use_lang,
    widgets::{Icon, icon_button, logo},
};

pub fn top_bar(page: Memo<Page>) -> AnyView {
    let (t, navigation, preferences) = (use_lang(), use_navigation(), use_preferences());
    let jump = use_jump();
    let section = move || match page.get() {
        Page::Instance(_) | Page::Problems | Page::Cluster(_) => Page::Pipelines,
        Page::Deploy(_) => Page::Deploys,
        page => page,
    };
    let link = move |to: Page, label: &'static str| {
        let href = navigation.href(to.clone());
        view! { <a href=href aria-current=move || (section() == to).then_some("page")>{label}</a> }
    };
    view! {
        <header class="top-bar">
            <a class="brand" href=navigation.href(Page::Pipelines)>{logo()} "Logvane"</a>
            <nav aria-label=t.sections()>
                {link(Page::Pipelines, t.pipelines())} {link(Page::Deploys, t.deploys())}
                {link(Page::Explore, t.explore())} {link(Page::Setup, t.setup())}
            </nav>
            <button type="button" class="button quiet jump-button" on:click=move |_| jump.open()>
                {Icon::Search.view()}
                <span>{t.jump()}</span>
                <kbd>"Ctrl K"</kbd>
            </button>
            {session()}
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

fn session() -> AnyView {
    let (t, navigation, overview) = (use_lang(), use_navigation(), use_overview());
    let caller = Memo::new(move |_| overview.value.get().map(|it| it.caller).filter(|it| it.has_session));
    let form = move || {
        let caller = caller.get()?;
        Some(view! {
            <form class="session" method="post" action=format!("{}/sign-out", navigation.base())>
                <span class="clip">{caller.name}</span>
                <span class="tag">{t.role(caller.role)}</span>
                <button type="submit" class="button quiet">{t.sign_out()}</button>
            </form>
        })
    };
    form.into_any()
}
