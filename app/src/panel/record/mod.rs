//! One record as a row, which opens into its whole text and its fields.

mod details;
mod fold;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use leptos::prelude::*;
use logvane_model::{BUILD_NODE, Level, Record, RecordId};

use crate::{
    browser,
    clock::LocalTime,
    format,
    text::{Lang, use_lang},
    widgets::Icon,
};

/// What each row says about where it came from. The maps hold nodes' names by their ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origins {
    /// All rows come from one place.
    Hidden,
    Nodes(BTreeMap<String, String>),
    /// Its node, or else its chain.
    Places(BTreeMap<String, String>),
    Chains,
    Processes,
}

impl Origins {
    pub(super) fn of<'a>(&'a self, record: &'a Record, t: Lang) -> Option<&'a str> {
        let node = |names: &'a BTreeMap<String, String>| {
            let id = record.node.as_deref()?;
            Some(if id == BUILD_NODE { t.build_log() } else { names.get(id).map_or(id, String::as_str) })
        };
        match self {
            Self::Hidden => None,
            Self::Nodes(names) => node(names),
            Self::Places(names) => node(names).or(record.chain.as_deref()),
            Self::Chains => record.chain.as_deref(),
            Self::Processes => record.process.as_deref(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct RowContext {
    pub origins: Signal<Origins>,
    /// Kept apart from the rows, which are dropped when they scroll out of view.
    pub open: RwSignal<BTreeSet<RecordId>>,
    pub opened: Callback<RecordId>,
}

/// A few rows outside the panel, such as the lines before a failure.
pub fn excerpt(records: Vec<Record>) -> AnyView {
    let context = RowContext {
        origins: Signal::stored(Origins::Hidden),
        open: RwSignal::default(),
        opened: Callback::new(drop),
    };
    let rows = records.into_iter().map(|record| row(Arc::new(record), context)).collect_view();
    view! { <div class="excerpt">{rows}</div> }.into_any()
}

pub fn row(record: Arc<Record>, RowContext { origins, open, opened }: RowContext) -> AnyView {
    let t = use_lang();
    let id = record.id;
    let is_open = Memo::new(move |_| open.read().contains(&id));
    let toggle = move |_| {
        if browser::has_selected_text() {
            return;
        }
        let mut open = open.write();
        if !open.remove(&id) {
            open.insert(id);
            opened.run(id);
        }
    };
    let class = match record.level {
        Some(Level::Error | Level::Fatal) => "row error",
        Some(Level::Warn) => "row warning",
        Some(Level::Debug | Level::Trace) => "row debug",
        Some(Level::Info) | None => "row",
    };
    let LocalTime { date, time, millis, .. } = LocalTime::of(record.time);
    let origin = origins.read_untracked().of(&record, t).map(str::to_owned);
    // Processes differ at the ends of their names, so those are clipped at the start.
    let origin_class =
        if *origins.read_untracked() == Origins::Processes { "origin by-end" } else { "origin" };
    let subtask = record.subtask.map(|number| number.to_string());
    let logger = record.logger.as_deref().map(|name| format::simple_class(name).to_owned());
    let summary = view! {
        <span class="date">{date}</span>
        <span class="time">{format!("{time}.{millis:03}")}</span>
        <span class="level">{record.level.map(Level::name)}</span>
        {cell(origin_class, origin.clone(), origin)}
        {cell("subtask", subtask.clone(), subtask.map(|number| t.subtask_number(&number)))}
        {cell("logger", logger, record.logger.clone())}
        {message(&record.message)}
    }
    .into_any();
    view! {
        <div class=class data-id=id.to_string()>
            <div class="summary" on:click=toggle>
                <button
                    type="button"
                    aria-label=t.toggle_details()
                    aria-expanded=move || is_open.get().to_string()
                >
                    {Icon::ChevronRight.view()}
                </button>
                {summary}
            </div>
            {move || is_open.get().then(|| details::details(record.clone(), origins))}
        </div>
    }
    .into_any()
}

fn cell(class: &'static str, text: Option<String>, title: Option<String>) -> AnyView {
    view! { <span class=class title=title><bdi>{text}</bdi></span> }.into_any()
}

fn message(message: &str) -> AnyView {
    let folded = fold::fold(message);
    let headline = format!("{}{}", folded.headline, if folded.is_clipped { "…" } else { "" });
    let lines = (folded.lines > 1).then(|| use_lang().lines(folded.lines as u64, false));
    view! {
        <span class="message">
            <span class="headline">{headline}</span>
            {lines.map(|lines| {
                view! {
                    <span class="fold">
                        {folded.cause.map(|cause| view! { <span class="cause">{cause}</span> })}
                        <span class="line-count">{lines}</span>
                    </span>
                }
            })}
        </span>
    }
    .into_any()
}
