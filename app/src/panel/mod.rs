//! The log panel: filters above an endless, live list of records.

mod feed;
mod list;
mod messages;
mod record;
mod status_bar;
mod toolbar;

use leptos::prelude::*;
use logvane_model::LogFilter;

use self::feed::Feed;
pub use self::record::Origins;
use crate::text::use_lang;

#[component]
pub fn LogPanel(
    filter: Memo<LogFilter>,
    origins: Signal<Origins>,
    /// How many subtasks to offer, at least.
    #[prop(optional)]
    parallelism: Signal<u32>,
    /// Says what the panel is about, at the start of its toolbar.
    scope: AnyView,
    /// Says why there are no lines at all, when no filter is to blame.
    #[prop(into)]
    silent: ViewFn,
) -> impl IntoView {
    let feed = Feed::new(filter);
    view! {
        <section class="panel" aria-label=use_lang().log_lines()>
            {toolbar::toolbar(feed, scope, parallelism)}
            {messages::banners(feed)}
            <div class="panel-body">
                {list::list(feed, origins)} {messages::stand_in(feed, silent)} {messages::pill(feed)}
            </div>
            {status_bar::status_bar(feed)}
        </section>
    }
    .into_any()
}
