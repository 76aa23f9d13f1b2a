//! One record as a row, which opens into its whole text and its fields.

mod details;
mod fields;
mod fold;
mod json;
mod leads;
mod marked;

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use leptos::prelude::*;
use logvane_model::{BUILD_NODE, Level, Record, RecordId};

use self::marked::{hits_in, marked};
use crate::{
    browser,
    clock::LocalTime,
    format,
    text::{Lang, use_lang},
    widgets::{Icon, level_class},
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
    Instances,
}

impl Origins {
    pub(super) fn of<'a>(&'a self, record: &'a Record, t: Lang) -> Option<Cow<'a, str>> {
        let node = |names: &'a BTreeMap<String, String>| {
            let id = record.node.as_deref()?;
            Some(if id == BUILD_NODE { t.build_log() } else { names.get(id).map_or(id, String::as_str) })
        };
        let name = match self {
            Self::Hidden => None,
            Self::Nodes(names) => node(names),
            Self::Places(names) => node(names).or(record.chain.as_deref()),
            Self::Chains => record.chain.as_deref(),
            Self::Processes => record.process.as_deref(),
            Self::Instances => {
                let id = format::short_id(record.instance.as_deref()?);
                return Some(
                    record.cluster.as_ref().map_or(id.into(), |cluster| format!("{cluster} {id}").into()),
                );
            }
        };
        name.map(Cow::from)
    }
}

#[derive(Clone, Copy)]
pub struct RowContext {
    pub origins: Signal<Origins>,
    /// Kept apart from the rows, which are dropped when they scroll out of view.
    pub open: RwSignal<BTreeSet<RecordId>>,
    /// The row that the keys act on.
    pub current: RwSignal<Option<RecordId>>,
    pub opened: Callback<RecordId>,
}

impl RowContext {
    pub fn toggle(self, id: RecordId) {
        let mut open = self.open.write();
        if !open.remove(&id) {
            open.insert(id);
            self.opened.run(id);
        }
    }
}

/// What rows watch of their context.
#[derive(Clone, Copy)]
pub struct RowState {
    open: Memo<BTreeSet<RecordId>>,
    current: Memo<Option<RecordId>>,
}

impl RowState {
    pub fn of(RowContext { open, current, .. }: RowContext) -> Self {
        Self { open: Memo::new(move |_| open.get()), current: Memo::new(move |_| current.get()) }
    }
}

/// A few rows outside the panel, such as the lines before a failure.
pub fn excerpt(records: Vec<Record>) -> AnyView {
    let context = RowContext {
        origins: Signal::stored(Origins::Hidden),
        open: RwSignal::default(),
        current: RwSignal::default(),
        opened: Callback::new(drop),
    };
    let state = RowState::of(context);
    let rows = records.into_iter().map(|record| row(Arc::new(record), context, state)).collect_view();
    view! { <div class="excerpt">{rows}</div> }.into_any()
}

pub fn row(record: Arc<Record>, context: RowContext, RowState { open, current }: RowState) -> AnyView {
    let (t, id, origins) = (use_lang(), record.id, context.origins);
    let is_open = Memo::new(move |_| open.read().contains(&id));
    let toggle = move |_| {
        if !browser::has_selected_text() {
            context.toggle(id);
        }
    };
    let class = format!("row {}", level_class(record.level));
    let LocalTime { date, time, millis, .. } = LocalTime::of(record.time);
    let origin = origins.read_untracked().of(&record, t).map(Cow::into_owned);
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
        {message(&record)}
    }
    .into_any();
    view! {
        <div class=class data-id=id.to_string() aria-current=move || (current.get() == Some(id)).then_some("true")>
            <div class="summary" on:click=toggle>
                <button
                    type="button"
                    // Among many rows, Tab goes on from the current one.
                    tabindex=move || current.get().is_some_and(|other| other != id).then_some("-1")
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

fn message(Record { message, highlights, .. }: &Record) -> AnyView {
    let folded = fold::fold(message);
    let headline = (marked(message, folded.headline, highlights), folded.is_clipped.then_some("…"));
    let is_cause_shown = |cause: &&str| !hits_in(message, cause, highlights).is_empty();
    // Without its hit, a row would seem to be in the list by mistake.
    let unseen_hit = highlights.first().filter(|_| hits_in(message, folded.headline, highlights).is_empty());
    let aside = match unseen_hit.filter(|_| folded.cause.filter(is_cause_shown).is_none()) {
        Some(hit) => Some(("cause hit", fold::around(message, *hit))),
        None => folded.cause.map(|cause| ("cause", cause)),
    };
    let aside =
        aside.map(|(class, text)| view! { <span class=class>{marked(message, text, highlights)}</span> });
    let lines = (folded.lines > 1).then(|| use_lang().lines(folded.lines as u64, false));
    let rest = (aside.is_some() || lines.is_some()).then(|| {
        view! { <span class="fold">{aside} {lines.map(|lines| view! { <span class="line-count">{lines}</span> })}</span> }
    });
    view! { <span class="message"><span class="headline">{headline}</span> {rest}</span> }.into_any()
}
