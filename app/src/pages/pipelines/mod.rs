//! Every pipeline with its instances, and the clusters that are watched.

mod clusters;
mod first_run;
mod table;

use leptos::prelude::*;
use logvane_operations as operations;

use crate::{
    Page,
    address::Key,
    boot::take_preloaded,
    browser,
    frame::refresh_problem,
    navigation::use_navigation,
    poll::poll,
    text::use_lang,
    widgets::{Icon, empty_state, find_box, link_button, loading},
};

const PERIOD_MS: u32 = 3000;

pub fn page() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    browser::set_title(move || t.pipelines().into());
    let preloaded = take_preloaded(|preloaded| &mut preloaded.pipelines);
    let list =
        poll(preloaded, PERIOD_MS, move || navigation.address().pipeline_filter(), operations::pipelines);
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
                {find_box()}
            </div>
            {clusters::clusters()}
            {content}
        </div>
    }
    .into_any()
}
