//! What surrounds every page.

mod banners;
mod jump;
mod top_bar;

use leptos::prelude::*;
use logvane_model::Overview;
use logvane_operations as operations;

use self::jump::Jump;
pub use self::jump::use_jump;
use crate::{
    Page,
    boot::take_preloaded,
    navigation::use_navigation,
    poll::{Polled, poll},
    widgets::{Help, error_banner},
};

const OVERVIEW_PERIOD_MS: u32 = 4000;

/// `content` is drawn once the frame has provided what pages ask it for.
pub fn around(page: Memo<Page>, content: impl FnOnce() -> AnyView) -> AnyView {
    let preloaded = take_preloaded(|preloaded| &mut preloaded.overview);
    let overview = poll(preloaded, OVERVIEW_PERIOD_MS, || (), |()| operations::overview());
    provide_context(overview);
    let (jump, help) = (Jump::provide(), Help::provide());
    view! {
        <div class="app">
            {(!use_navigation().is_embedded).then(|| top_bar::top_bar(page))}
            <main>{banners::banners(overview)} <div class="content">{content()}</div></main>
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
