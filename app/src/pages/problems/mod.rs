//! Exceptions grouped by cause: a pipeline's on a page of their own, and an instance's in its tab.

mod row;

use leptos::prelude::*;
use logvane_model::{ProblemFilter, ProblemList};
use logvane_operations as operations;

use super::way_home;
use crate::{
    Address, Page,
    address::Key,
    browser,
    frame::refresh_problem,
    navigation::use_navigation,
    poll::{Polled, poll},
    text::use_lang,
    widgets::{Icon, Tone, banner, empty_state, error_state, keyed, loading, quiet_link},
};

const PERIOD_MS: u32 = 5000;

pub fn page() -> AnyView {
    keyed(use_navigation().value(Key::Pipeline), |name| of_pipeline(name.unwrap_or_default()))
}

fn of_pipeline(name: String) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let instances = navigation.href(Address::from(Page::Pipelines).with(Key::Find, &name));
    let name = StoredValue::new(name);
    browser::set_title(move || format!("{} · {}", t.problems(), name.read_value()));
    let filter = move || ProblemFilter { instance: None, pipeline: Some(name.get_value()) };
    view! {
        <div class="page">
            <div class="page-head">
                <a class="crumb" href=instances>{name.get_value()}</a>
                {Icon::ChevronRight.view()}
                <h1>{t.problems()}</h1>
            </div>
            <p class="lead">{t.pipeline_problems_detail()}</p>
            {list(poll(None, PERIOD_MS, filter, operations::problems))}
        </div>
    }
    .into_any()
}

pub fn of_instance(problems: Polled<ProblemList>, pipeline: Signal<Option<String>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let everywhere = move || {
        let to = Address::from(Page::Problems).with(Key::Pipeline, &pipeline.get()?);
        Some(quiet_link(navigation.href(to), t.all_instances()))
    };
    view! {
        <div class="tab-body">
            <div class="page">
                <div class="tab-head"><p class="muted">{t.problems_detail()}</p> {everywhere}</div>
                {list(problems)}
            </div>
        </div>
    }
    .into_any()
}

fn list(polled: Polled<ProblemList>) -> AnyView {
    let t = use_lang();
    let is_empty = Memo::new(move |_| polled.value.read().as_ref().map(|list| list.problems.is_empty()));
    let at_least = Memo::new(move |_| polled.value.read().as_ref().is_some_and(|list| list.at_least));
    let ids = move || {
        Vec::from_iter(polled.value.read().iter().flat_map(|it| &it.problems).map(|it| it.id.clone()))
    };
    let draw = move |id: String| {
        let find = move |_: Option<&_>| {
            let list = polled.value.read();
            list.iter().flat_map(|it| &it.problems).find(|it| it.id == id).cloned().unwrap_or_default()
        };
        row::row(Memo::new(find), at_least)
    };
    let notices = move || {
        let list = polled.value.read();
        let unlisted = list.iter().filter(|it| it.unlisted > 0).map(|it| t.unlisted_exceptions(it.unlisted));
        let notes = list.iter().flat_map(|it| &it.notices).map(|it| t.notice(it)).chain(unlisted);
        notes.map(|note| banner(Tone::Note, "", note)).collect_view()
    };
    let content = move || match is_empty.get() {
        None => polled.error.get().map_or_else(loading, |error| error_state(error, way_home())),
        Some(true) => empty_state(Icon::Check, t.no_problems(), t.no_problems_detail(), ()),
        Some(false) => view! {
            {refresh_problem(polled.error)}
            {move || at_least.get().then(|| banner(Tone::Note, "", t.problems_at_least()))}
            <ul class="card problems"><For each=ids key=String::clone children=draw /></ul>
        }
        .into_any(),
    };
    (notices, content).into_any()
}
