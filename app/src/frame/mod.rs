//! What surrounds every page.

mod top_bar;

use leptos::prelude::*;
use logvane_model::Overview;

use crate::{
    Boot,
    boot::take_preloaded,
    calls,
    clock::Clock,
    navigation::Navigation,
    pages,
    poll::{Polled, poll},
    text::use_lang,
    widgets::{Tone, banner, error_banner, keyed},
};

const OVERVIEW_PERIOD_MS: u32 = 4000;

#[component]
pub fn App(boot: Boot) -> impl IntoView {
    provide_context(boot.preferences.lang);
    provide_context(RwSignal::new(boot.preferences));
    provide_context(StoredValue::new(boot.preloaded));
    Clock::provide(boot.now);
    let navigation = Navigation::provide(boot.base, &boot.url);
    let preloaded = take_preloaded(|preloaded| &mut preloaded.overview);
    let overview = poll(preloaded, OVERVIEW_PERIOD_MS, || (), |()| calls::overview());
    provide_context(overview);
    let page = Memo::new(move |_| navigation.address().page);
    view! {
        <div class="app">
            {top_bar::top_bar(page)} {banners(overview)} <main>{keyed(page, pages::draw)}</main>
        </div>
    }
    .into_any()
}

pub fn use_overview() -> Polled<Overview> {
    expect_context()
}

/// Says why a page's data is getting old, unless the frame already says that the server is gone.
pub fn refresh_problem(error: RwSignal<Option<logvane_model::Error>>) -> AnyView {
    let overview = use_overview();
    (move || error.get().filter(|error| overview.error.read().as_ref() != Some(error)).map(error_banner))
        .into_any()
}

fn banners(overview: Polled<Overview>) -> AnyView {
    let t = use_lang();
    let is_recording = Memo::new(move |_| overview.value.read().as_ref().is_some_and(|it| it.recording));
    let ingest_problem = Memo::new(move |_| overview.value.read().as_ref()?.ingest_problem.clone());
    let recording = move || {
        let detail = view! { {t.recording_detail()} <code>"logvane serve --flink URL"</code> };
        banner(Tone::Note, t.recording(), detail)
    };
    view! {
        {move || is_recording.get().then(recording)}
        {move || ingest_problem.get().map(|problem| banner(Tone::Error, t.ingest_problem(), problem))}
        {move || overview.error.get().map(error_banner)}
    }
    .into_any()
}
