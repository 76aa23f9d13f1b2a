//! What surrounds every page.

mod banners;
mod help;
mod jump;
mod top_bar;

use leptos::prelude::*;
use logvane_model::Overview;
use logvane_operations as operations;

use self::{help::Help, jump::Jump};
pub use self::{help::use_help, jump::use_jump};
use crate::{
    Boot,
    boot::take_preloaded,
    clock::{self, Clock},
    navigation::Navigation,
    pages,
    poll::{Polled, poll},
    widgets::{error_banner, keyed},
};

const OVERVIEW_PERIOD_MS: u32 = 4000;

#[component]
pub fn App(boot: Boot) -> impl IntoView {
    provide_context(boot.preferences.lang);
    let preferences = RwSignal::new(boot.preferences);
    provide_context(preferences);
    provide_context(StoredValue::new(boot.preloaded));
    Clock::provide(boot.now);
    let navigation = Navigation::provide(boot.base, &boot.url);
    let preloaded = take_preloaded(|preloaded| &mut preloaded.overview);
    let overview = poll(preloaded, OVERVIEW_PERIOD_MS, || (), |()| operations::overview());
    provide_context(overview);
    let page = Memo::new(move |_| navigation.address().page);
    let (jump, help) = (Jump::provide(), Help::provide());
    let drawn = Memo::new(move |_| (page.get(), preferences.read().in_utc));
    let draw = |(page, in_utc)| {
        clock::show_utc(in_utc);
        pages::draw(page)
    };
    view! {
        <div class="app">
            {(!navigation.is_embedded).then(|| top_bar::top_bar(page))}
            <main>{banners::banners(overview)} <div class="content">{keyed(drawn, draw)}</div></main>
            {jump.view()}
            {help.view()}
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
