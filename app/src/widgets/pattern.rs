//! A pattern's text, and how its lines are spread over time.

use leptos::prelude::*;
use logvane_model::{ANY_WORD, Level, VARIABLE};

const SPARK_HEIGHT: u64 = 24;
const SPARK_STEP: usize = 5;

/// What varies is set back, so that the words stand out.
pub fn pattern_text(mut pattern: &str) -> AnyView {
    let mut parts = Vec::new();
    while !pattern.is_empty() {
        let marks = [VARIABLE, ANY_WORD].into_iter().filter_map(|mark| Some((pattern.find(mark)?, mark)));
        let (at, mark) = marks.min().unwrap_or((pattern.len(), ""));
        parts.push(pattern[..at].to_owned().into_any());
        parts.extend(mark.get(1..2).map(|sign| view! { <var>{sign}</var> }.into_any()));
        pattern = &pattern[at + mark.len()..];
    }
    parts.into_any()
}

/// The class that colours a row.
pub fn level_class(level: Option<Level>) -> &'static str {
    match level {
        Some(Level::Error | Level::Fatal) => "error",
        Some(Level::Warn) => "warning",
        Some(Level::Debug | Level::Trace) => "debug",
        Some(Level::Info) | None => "",
    }
}

/// A stroke for each step that has any.
pub fn sparkline(counts: &[u64]) -> AnyView {
    let most = counts.iter().copied().max().unwrap_or(0);
    let stroke = |(step, count): (usize, &u64)| {
        format!("M{} {SPARK_HEIGHT}v-{}", step * SPARK_STEP + 2, (count * SPARK_HEIGHT / most).max(3))
    };
    let path: String = counts.iter().enumerate().filter(|(_, count)| **count > 0).map(stroke).collect();
    let area = format!("0 0 {} {SPARK_HEIGHT}", counts.len() * SPARK_STEP);
    view! { <svg class="sparkline" viewBox=area preserveAspectRatio="none" aria-hidden="true"><path d=path /></svg> }
        .into_any()
}
