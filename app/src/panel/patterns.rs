//! The panel's lines, grouped by their level and wording.

use leptos::prelude::*;
use logvane_model::{Level, LogFilter, Pattern, PatternList, query};
use logvane_operations as operations;

use crate::{
    address::Key,
    browser, format,
    navigation::use_navigation,
    poll::poll,
    text::use_lang,
    widgets::{
        Icon, Tone, banner, empty_state, error_state, icon_link, level_class, loading, pattern_text,
        sparkline,
    },
};

const PERIOD_MS: u32 = 5000;
const VIEW: &str = "patterns";
/// Drawn at first. More would make each renewal slow, and few readers go that far.
const FIRST_ROWS: usize = 100;

pub fn are_shown() -> Memo<bool> {
    let navigation = use_navigation();
    Memo::new(move |_| navigation.address().get(Key::View) == Some(VIEW))
}

pub fn switch() -> AnyView {
    let (t, navigation, is_on) = (use_lang(), use_navigation(), are_shown());
    let toggle = move || navigation.set(Key::View, if is_on.get_untracked() { "" } else { VIEW });
    browser::on_shortcut("p", toggle);
    view! {
        <button
            type="button"
            class="button"
            title=t.patterns_detail()
            aria-pressed=move || is_on.get().to_string()
            on:click=move |_| toggle()
        >
            {Icon::Patterns.view()}
            {t.patterns()}
        </button>
    }
    .into_any()
}

pub fn patterns(filter: Memo<LogFilter>) -> AnyView {
    let t = use_lang();
    let polled = poll(None, PERIOD_MS, move || filter.get(), operations::patterns);
    // Rows must not change places under the pointer, or a click would hide the wrong one.
    let (held, rows) = (RwSignal::new(false), RwSignal::new(FIRST_ROWS));
    let shown = Memo::new(move |before: Option<&Option<PatternList>>| match polled.is_current.get() {
        true if held.get() && before.is_some_and(Option::is_some) => before.cloned().flatten(),
        true => polled.value.get(),
        false => None,
    });
    let content = move || match (&*shown.read(), polled.error.get()) {
        (None, Some(error)) => error_state(error, ()),
        (None, None) => loading(),
        (Some(list), _) if list.total == 0 => empty_state(Icon::Patterns, t.no_match(), "", ()),
        (Some(list), _) => table(list, rows),
    };
    view! {
        <div class="patterns" on:pointerenter=move |_| held.set(true) on:pointerleave=move |_| held.set(false)>
            {content}
        </div>
    }
    .into_any()
}

fn table(list: &PatternList, rows: RwSignal<usize>) -> AnyView {
    let t = use_lang();
    let drawn = list.patterns.iter().take(rows.get()).map(|pattern| row(pattern, list)).collect_view();
    let rest = list.patterns.len().saturating_sub(rows.get());
    let more = (rest > 0).then(|| {
        view! { <button type="button" class="button" on:click=move |_| rows.set(usize::MAX)>{t.more_patterns(rest)}</button> }
    });
    let unlisted =
        (list.unlisted > 0).then(|| banner(Tone::Note, "", t.unlisted(&t.lines(list.unlisted, false))));
    view! { {unlisted} <ul aria-label=t.patterns()>{drawn}</ul> {more} }.into_any()
}

fn row(pattern: &Pattern, list: &PatternList) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let (address, level, count) = (navigation.address(), pattern.level, pattern.levels.total());
    let only = navigation.href(address.clone().narrowed(&pattern.search).with(Key::View, ""));
    let hide = match query::hiding(address.get(Key::Search).unwrap_or_default(), pattern) {
        Some(search) => icon_link(Icon::Hide, t.hide_pattern(), navigation.href(address.with(Key::Search, &search))),
        None => view! {
            <button type="button" class="icon-button" disabled title=t.cannot_hide()>{Icon::Hide.view()}</button>
        }
        .into_any(),
    };
    let share = match count * 100 / list.total {
        0 => "<1%".into(),
        percent => format!("{percent}%"),
    };
    view! {
        <li class=format!("pattern {}", level_class(level))>
            <a href=only title=t.only_this_pattern()>
                <strong class="number">{format::or_more(format::grouped(count), list.at_least)}</strong>
                <span class="number faint">{share}</span>
                {sparkline(&pattern.sparkline)}
                <span class="level">{level.map(Level::name)}</span>
                <span class="wording">{pattern_text(&pattern.text)}</span>
            </a>
            {hide}
        </li>
    }
    .into_any()
}
