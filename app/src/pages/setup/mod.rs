//! How well each cluster is connected, and ready settings to connect one.

mod check;
mod settings;

use leptos::prelude::*;
use logvane_operations as operations;

use crate::{
    browser,
    frame::refresh_problem,
    poll::poll,
    text::use_lang,
    widgets::{command, loading},
};

const PERIOD_MS: u32 = 4000;

pub fn page() -> AnyView {
    let t = use_lang();
    browser::set_title(move || t.setup().into());
    let checks = poll(None, PERIOD_MS, || (), |()| operations::checkup());
    let is_empty = Memo::new(move |_| checks.value.read().as_ref().map(Vec::is_empty));
    let names = move || checks.value.get().unwrap_or_default().into_iter().map(|check| check.name);
    let draw = move |name: String| {
        check::card(Memo::new(move |_| {
            checks.value.read().iter().flatten().find(|it| it.name == name).cloned().unwrap_or_default()
        }))
    };
    let content = move || match is_empty.get() {
        None => checks.error.read().is_none().then(loading).into_any(),
        Some(true) => {
            let example = command("logvane serve --flink NAME=http://localhost:8081".into());
            view! { <div class="card no-clusters"><p>{t.no_clusters()}</p> {example}</div> }.into_any()
        }
        Some(false) => {
            view! { <ul class="card checks"><For each=names key=String::clone children=draw /></ul> }
                .into_any()
        }
    };
    view! {
        {refresh_problem(checks.error)}
        <div class="page">
            <div class="page-head"><h1>{t.setup()}</h1></div>
            <p class="lead">{t.setup_detail()}</p>
            {content}
            {settings::settings()}
        </div>
    }
    .into_any()
}
