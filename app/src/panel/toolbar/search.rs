//! The search box, its syntax card, and the fault in a bad search.

use leptos::{html, prelude::*};
use web_sys::{KeyboardEvent, SubmitEvent};

use super::completion::completions;
use crate::{
    address::Key,
    browser,
    navigation::use_navigation,
    panel::feed::Feed,
    text::use_lang,
    widgets::{Choices, Icon, Menu, Tone, banner},
};

/// Of a faulty search: before the fault, in it, and after it.
const SHOWN_CHARS: usize = 80;

pub fn search_box(feed: Feed) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let input = NodeRef::<html::Input>::new();
    let applied = navigation.value(Key::Search);
    let typed = RwSignal::new(applied.get_untracked().unwrap_or_default());
    Effect::new(move || typed.set(applied.get().unwrap_or_default()));
    browser::on_shortcut("/", move || {
        if let Some(input) = input.get_untracked() {
            _ = input.focus();
            input.select();
        }
    });
    let is_completing = RwSignal::new(false);
    let run = move || {
        is_completing.set(false);
        navigation.set(Key::Search, typed.get_untracked().trim());
    };
    let complete = Callback::new(move |search: String| {
        let is_whole = search.ends_with(' ');
        typed.set(search);
        if is_whole {
            run();
        }
    });
    let offered = completions(feed.filter, typed, is_completing);
    let choices = Choices::new("completions", offered, false, complete);
    // A search can read the whole store, so it waits for Enter. Clearing one is always quick.
    let on_input = move |event| {
        typed.set(event_target_value(&event));
        is_completing.set(!typed.read_untracked().is_empty() && !typed.read_untracked().ends_with(' '));
        if typed.read_untracked().is_empty() {
            navigation.set(Key::Search, "");
        }
    };
    let submit = move |submit: SubmitEvent| {
        submit.prevent_default();
        run();
    };
    let on_key = move |key: KeyboardEvent| {
        match key.key().as_str() {
            _ if key.is_composing() => return,
            "Escape" if offered.read_untracked().is_empty() => {
                _ = input.get_untracked().map(|input| input.blur())
            }
            "Escape" => is_completing.set(false),
            "ArrowDown" if !is_completing.get_untracked() => is_completing.set(true),
            _ => return choices.on_key(&key),
        }
        key.prevent_default();
    };
    let is_applied = move || typed.read().trim() == applied.get().unwrap_or_default().trim();
    let is_invalid = move || feed.error.read().as_ref().is_some_and(|error| error.query.is_some());
    view! {
        <form class="field search" role="search" on:submit=submit>
            {Icon::Search.view()}
            <input
                type="search"
                placeholder=t.search_placeholder()
                aria-label=t.search()
                aria-invalid=move || is_invalid().to_string()
                role="combobox"
                aria-expanded=move || (!offered.read().is_empty()).to_string()
                aria-autocomplete="list"
                aria-controls=choices.id
                aria-activedescendant=move || choices.active_id()
                autocomplete="off"
                spellcheck="false"
                value=typed.get_untracked()
                prop:value=typed
                node_ref=input
                on:input=on_input
                on:keydown=on_key
                on:blur=move |_| is_completing.set(false)
            />
            {choices.view(t.completions())}
            <kbd hidden=is_applied>"Enter"</kbd>
            {syntax_card()}
        </form>
    }
    .into_any()
}

fn syntax_card() -> AnyView {
    let t = use_lang();
    let examples = [
        ("timeout kafka", t.syntax_words()),
        ("\"connection reset\"", t.syntax_phrase()),
        ("whole:A-1234", t.syntax_whole()),
        (r"/took \d+ ms/", t.syntax_regex()),
        ("-heartbeat", t.syntax_not()),
        ("(late OR dropped) order", t.syntax_or()),
        ("level:>=warn", t.syntax_level()),
        ("has:stack", t.syntax_stack()),
        ("exception:IOException", t.syntax_exception()),
        ("logger:org.apache.kafka.*", t.syntax_logger()),
        ("subtask:3", t.syntax_number()),
        ("mdc.orderId:8841", t.syntax_mdc()),
    ];
    let example =
        |(search, meaning): (&'static str, &'static str)| view! { <dt>{search}</dt> <dd>{meaning}</dd> };
    view! {
        <Menu class="end quiet" title=t.search_syntax() button=|| Icon::Help.view()>
            <dl class="syntax">{examples.into_iter().map(example).collect_view()}</dl>
        </Menu>
    }
    .into_any()
}

/// The search again, with the faulty part marked.
pub fn fault(feed: Feed) -> AnyView {
    let t = use_lang();
    let fault = move || {
        let error = feed.error.get()?.query?;
        let search = feed.filter.get_untracked().q?;
        let part = |from: usize, to: usize| search.chars().take(to).skip(from).collect::<String>();
        let detail = view! {
            <code class="faulty-search">
                {part(error.start.saturating_sub(SHOWN_CHARS), error.start)}
                <mark>{part(error.start, error.end.min(error.start + SHOWN_CHARS))}</mark>
                {part(error.end, error.end + SHOWN_CHARS)}
            </code>
            {t.fault(&error.fault)}
        };
        Some(banner(Tone::Error, "", detail))
    };
    fault.into_any()
}
