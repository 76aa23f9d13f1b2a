//! What every page says about the server and its store.

use leptos::prelude::*;
use logvane_model::{HeldBack, Overview, StoreWarnings};

use crate::{
    poll::Polled,
    text::{Lang, use_lang},
    widgets::{Tone, banner, error_banner},
};

/// A tone, a heading, a sentence, and the command or option that it ends in.
type Warning = (Tone, &'static str, String, &'static str);

pub fn banners(overview: Polled<Overview>) -> AnyView {
    let t = use_lang();
    let trouble = Memo::new(move |_| trouble(overview.value.read().as_ref()?, t));
    let warnings =
        Memo::new(move |_| overview.value.read().as_ref().map_or(Vec::new(), |it| warnings(it, t)));
    let warning = |(tone, heading, advice, code): Warning| {
        banner(tone, heading, view! { {advice} " " <code>{code}</code> })
    };
    view! {
        {move || warnings.get().into_iter().map(warning).collect_view()}
        {move || trouble.get().map(|(tone, title, detail)| banner(tone, title, detail))}
        {move || overview.error.get().map(error_banner)}
    }
    .into_any()
}

fn warnings(overview: &Overview, t: Lang) -> Vec<Warning> {
    let StoreWarnings { damage, held_back, disk_full_in_days, at_max_disk } = &overview.store_warnings;
    let mut warnings = Vec::new();
    if overview.recording {
        warnings.push((Tone::Note, t.recording(), t.recording_detail().into(), "logvane serve --flink URL"));
    }
    if damage.is_some() {
        warnings.push((Tone::Error, t.store_damaged(), t.store_damaged_advice().into(), "logvane repair"));
    }
    if *at_max_disk {
        warnings.push((Tone::Error, t.at_max_disk(), t.at_max_disk_advice().into(), "--max-disk"));
    }
    if let Some(HeldBack { clock, expected, until, .. }) = *held_back {
        // Dates in UTC, as retention counts them.
        let [clock, expected, until] =
            [clock, expected, until].map(|time| format!("{:.10}", time.to_string()));
        let detail = t.held_back_detail(&clock, &expected, &until);
        warnings.push((Tone::Warning, t.held_back(), detail, "--trust-clock"));
    }
    match *disk_full_in_days {
        Some(..=1) => {
            warnings.push((Tone::Error, t.disk_fills_today(), t.disk_fills_advice().into(), "--max-disk"))
        }
        Some(days) => {
            let detail = format!("{} {}", t.disk_fills_pace(days), t.disk_fills_advice());
            warnings.push((Tone::Warning, t.disk_fills(), detail, "--max-disk"));
        }
        None => {}
    }
    warnings
}

/// Only the worst, since each of these brings about the next.
fn trouble(overview: &Overview, t: Lang) -> Option<(Tone, &'static str, String)> {
    if let Some(problem) = &overview.store_problem {
        Some((Tone::Error, t.store_problem(), problem.clone()))
    } else if let Some(problem) = &overview.ingest_problem {
        Some((Tone::Error, t.ingest_problem(), problem.clone()))
    } else if let Some(waiting) = overview.ingest_behind {
        Some((Tone::Warning, t.ingest_behind(), t.ingest_behind_detail(&t.lines(waiting, false))))
    } else {
        let missed = overview.missed_records;
        (missed > 0).then(|| (Tone::Warning, t.missed(), t.missed_detail(&t.lines(missed, false))))
    }
}
