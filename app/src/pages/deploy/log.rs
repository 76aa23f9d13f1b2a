//! What a deploy logged while its job was being built.

use leptos::prelude::*;
use logvane_model::{Deploy, LogFilter};

use crate::{
    navigation::use_navigation,
    panel::{LogPanel, Origins},
    text::use_lang,
    widgets::{Icon, Tone, banner, empty_state},
};

pub fn construction_log(deploy: Memo<Deploy>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let has_log = Memo::new(move |_| deploy.read().log.is_some());
    let filter = Memo::new(move |_| {
        narrowed(deploy.read().log.clone().unwrap_or_default(), navigation.address().log_filter())
    });
    let panel = move || {
        let scope = view! { <div class="scope">{Icon::Lines.view()} <h2>{t.build_log()}</h2></div> };
        let shared = move || deploy.read().log_is_shared.then(|| banner(Tone::Note, "", t.log_is_shared()));
        view! {
            <div class="card construction-log">
                <LogPanel
                    filter
                    origins=Signal::stored(Origins::Hidden)
                    scope=scope.into_any()
                    notes=shared.into_any()
                    silent=move || empty_state(Icon::Lines, t.build_silent(), t.no_build_log_detail(), ())
                    without_histogram=true
                />
            </div>
        }
    };
    (move || has_log.get().then(|| untrack(panel))).into_any()
}

/// The reader's filters, within the deploy's own lines.
fn narrowed(log: LogFilter, chosen: LogFilter) -> LogFilter {
    let q = match (chosen.q, log.q) {
        (Some(chosen), Some(own)) => Some(format!("({chosen}) {own}")),
        (chosen, own) => chosen.or(own),
    };
    // A wider range would take in the lines of other deploys.
    let (since, until) = (log.since.or(chosen.since), log.until.or(chosen.until));
    LogFilter { q, level: chosen.level, subtask: chosen.subtask, since, until, ..log }
}
