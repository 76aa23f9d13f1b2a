//! The log panel: filters above an endless, live list of records.

mod feed;
mod histogram;
mod list;
mod messages;
mod patterns;
mod record;
mod selected_text;
mod status_bar;
mod toolbar;

use leptos::prelude::*;
use logvane_model::LogFilter;

use self::feed::Feed;
pub use self::{
    histogram::{Mark, MarkKind},
    record::{Origins, excerpt},
};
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
    /// The page's own controls, near the end of the toolbar.
    #[prop(optional)]
    actions: Option<AnyView>,
    /// The page's own strips, below the toolbar.
    #[prop(optional)]
    notes: Option<AnyView>,
    /// Events to mark on the histogram.
    #[prop(optional)]
    marks: Signal<Vec<Mark>>,
    #[prop(optional)] without_histogram: bool,
    /// Set while the reader has stopped a long search, so that the page can stop its own.
    #[prop(optional)]
    stopped: RwSignal<bool>,
) -> impl IntoView {
    let feed = Feed::new(filter, stopped);
    let shows_patterns = patterns::are_shown();
    view! {
        <section class="panel" aria-label=use_lang().log_lines()>
            {toolbar::toolbar(feed, scope, parallelism, actions)}
            {notes}
            {messages::banners(feed)}
            {(!without_histogram).then(|| histogram::histogram(feed, marks))}
            <div class="panel-body">
                // The list keeps its place and its size behind the patterns.
                <div class="lines" class:covered=shows_patterns>
                    {list::list(feed, origins)} {messages::stand_in(feed, silent)} {messages::pill(feed)}
                    {selected_text::offer(feed)}
                </div>
                {move || shows_patterns.get().then(|| untrack(|| patterns::patterns(filter)))}
            </div>
            {status_bar::status_bar(feed)}
        </section>
    }
    .into_any()
}
