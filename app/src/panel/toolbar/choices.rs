//! The level and subtask filters.

use leptos::prelude::*;
use logvane_model::Level;
use web_sys::SubmitEvent;

use crate::{
    address::Key,
    navigation::use_navigation,
    panel::feed::Feed,
    text::{Lang, use_lang},
    widgets::{Icon, Menu, menu_link},
};

/// Any subtask beyond these is typed in.
const LISTED_SUBTASKS: u32 = 12;

pub fn level_label(level: &str, t: Lang) -> String {
    t.level_and_above(&level.to_ascii_uppercase())
}

pub fn level_menu() -> AnyView {
    let t = use_lang();
    let label =
        move |level: Option<&str>| level.map_or_else(|| t.all_levels().into(), |it| level_label(it, t));
    let levels = || {
        [Level::Debug, Level::Info, Level::Warn, Level::Error].map(|it| it.name().to_ascii_lowercase()).into()
    };
    choice_menu(
        "end",
        Key::Level,
        Callback::new(move |it: Option<String>| label(it.as_deref())),
        Signal::derive(levels),
        ViewFn::default(),
    )
}

pub fn subtask_menu(feed: Feed, parallelism: Signal<u32>) -> AnyView {
    let t = use_lang();
    let label = move |number: Option<String>| {
        number.map_or_else(|| t.all_subtasks().into(), |it| t.subtask_number(&it))
    };
    let count = Memo::new(move |_| {
        let seen = feed.window.read().records().iter().filter_map(|record| record.subtask).max();
        seen.map_or(0, |last| last.saturating_add(1)).max(parallelism.get()).min(LISTED_SUBTASKS)
    });
    let numbers = Signal::derive(move || (0..count.get()).map(|number| number.to_string()).collect());
    choice_menu("end subtasks", Key::Subtask, Callback::new(label), numbers, other_subtask.into())
}

fn other_subtask() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let number = StoredValue::new(String::new());
    let submit = move |submit: SubmitEvent| {
        submit.prevent_default();
        navigation.set(Key::Subtask, &number.read_value());
    };
    view! {
        <form class="inline" on:submit=submit>
            <input
                class="field"
                inputmode="numeric"
                pattern="[0-9]{1,9}"
                required
                placeholder=t.other_subtask()
                aria-label=t.other_subtask()
                on:input=move |event| number.set_value(event_target_value(&event))
            />
            <button type="submit" class="button">{t.apply()}</button>
        </form>
    }
    .into_any()
}

/// A menu of the values of one parameter. `label` also names the lack of a value.
fn choice_menu(
    class: &'static str,
    key: Key,
    label: Callback<Option<String>, String>,
    values: Signal<Vec<String>>,
    footer: ViewFn,
) -> AnyView {
    let navigation = use_navigation();
    let current = navigation.value(key);
    let items = move || {
        let item = |value: Option<String>| {
            let href = navigation.href_with(key, value.as_deref().unwrap_or_default());
            menu_link(href, value == current.get(), label.run(value))
        };
        [None].into_iter().chain(values.get().into_iter().map(Some)).map(item).collect_view()
    };
    let button = move || view! { <span>{move || label.run(current.get())}</span> {Icon::ChevronDown.view()} };
    view! {
        <Menu class chosen=Signal::derive(move || current.read().is_some()) button>
            {items}
            {footer.run()}
        </Menu>
    }
    .into_any()
}
