//! Every pipeline with its instances, and the clusters that are watched.

mod clusters;
mod first_run;
mod table;

use leptos::{ev, html, prelude::*};

use crate::{
    Page,
    address::Key,
    boot::take_preloaded,
    browser, calls,
    frame::refresh_problem,
    navigation::use_navigation,
    poll::poll,
    text::use_lang,
    widgets::{Icon, empty_state, link_button, loading},
};

const PERIOD_MS: u32 = 3000;

pub fn page() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    browser::set_title(move || t.pipelines().into());
    let preloaded = take_preloaded(|preloaded| &mut preloaded.pipelines);
    let list = poll(preloaded, PERIOD_MS, move || navigation.address().pipeline_filter(), calls::pipelines);
    let find = navigation.value(Key::Find);
    let is_empty = Memo::new(move |_| list.value.read().as_ref().map(|list| list.total == 0));
    let content = move || match is_empty.get() {
        None => list.error.read().is_none().then(loading).into_any(),
        Some(false) => table::table(list.value),
        Some(true) => match find.get() {
            Some(text) => {
                let clear = link_button(navigation.href(Page::Pipelines), t.clear());
                empty_state(Icon::Search, t.nothing_found(&text), t.nothing_found_detail(), clear)
            }
            None if list.is_current.get() => first_run::first_run(),
            None => loading(),
        },
    };
    view! {
        {refresh_problem(list.error)}
        <div class="page">
            <div class="page-head">
                <h1>{t.pipelines()}</h1>
                {find_box(find)}
            </div>
            {clusters::clusters()}
            {content}
        </div>
    }
    .into_any()
}

fn find_box(find: Memo<Option<String>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let input = NodeRef::<html::Input>::new();
    browser::on_window(ev::keydown, move |key| {
        if key.key() == "/" && browser::is_shortcut(&key) {
            key.prevent_default();
            input.get_untracked().map(|input| input.focus());
        }
    });
    // The first letter is a step that Back undoes; the rest belong to that step.
    let typed = move |event| {
        let to = navigation.address_untracked().with(Key::Find, &event_target_value(&event));
        if find.get_untracked().is_some() { navigation.replace(to) } else { navigation.push(to) }
    };
    view! {
        <label class="field find">
            {Icon::Search.view()}
            <input
                type="search"
                placeholder=t.find_pipelines()
                aria-label=t.find_pipelines()
                spellcheck="false"
                node_ref=input
                prop:value=move || find.get().unwrap_or_default()
                on:input=typed
            />
            <kbd>"/"</kbd>
        </label>
    }
    .into_any()
}
