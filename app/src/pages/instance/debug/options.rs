//! The form for a switch other than the default.

use std::collections::BTreeSet;

use leptos::prelude::*;
use logvane_model::{Level, Switch, SwitchRequest};
use web_sys::SubmitEvent;

use super::Switches;
use crate::text::use_lang;

const MINUTE: i64 = 60_000;
const MINUTES: [i64; 6] = [1, 10, 30, 60, 240, 1440];
const DEFAULT_MILLIS: i64 = 10 * MINUTE;

/// It starts from the switch that is on there, which it then replaces.
pub fn options(switches: Switches, node: Option<String>, current: Option<Switch>) -> AnyView {
    let t = use_lang();
    let millis = current.as_ref().map_or(DEFAULT_MILLIS, |it| it.until.millis() - it.since.millis());
    let rule = current.map(|switch| switch.rule);
    let action = if rule.is_some() { t.apply() } else { t.switch_on() };
    let level = RwSignal::new(rule.as_ref().map_or(Level::Debug, |it| it.level).name().to_owned());
    let duration = RwSignal::new(span(millis));
    let subtask =
        RwSignal::new(rule.as_ref().and_then(|it| Some(it.subtask?.to_string())).unwrap_or_default());
    let logger = RwSignal::new(rule.as_ref().and_then(|it| it.logger.clone()).unwrap_or_default());
    let flink = RwSignal::new(rule.as_ref().is_some_and(|it| it.flink));
    let rate = rule.map(|it| it.rate);
    let submit = move |submit: SubmitEvent| {
        submit.prevent_default();
        switches.turn_on(SwitchRequest {
            node: node.clone(),
            level: Some(level.get()),
            duration: Some(duration.get()),
            subtask: subtask.read().parse().ok(),
            logger: Some(logger.read().trim().to_owned()).filter(|prefix| !prefix.is_empty()),
            flink: flink.get(),
            rate,
            ..SwitchRequest::default()
        });
    };
    let levels = [Level::Debug, Level::Trace].map(|it| (it.name().into(), it.name().into()));
    // The CLI and the API can give any length.
    let durations = BTreeSet::from_iter(MINUTES.map(|minutes| minutes * MINUTE).into_iter().chain([millis]));
    let durations = durations.into_iter().map(|millis| (span(millis), t.duration(millis))).collect();
    view! {
        <form class="debug-options" on:submit=submit>
            {choice(t.option_level(), levels.into(), level)}
            {choice(t.option_time(), durations, duration)}
            {text_field(t.option_subtask(), "[0-9]{1,9}", subtask)}
            {text_field(t.option_logger(), ".*", logger)}
            <label class="tick">
                <input
                    type="checkbox"
                    checked=flink.get_untracked()
                    on:change=move |event| flink.set(event_target_checked(&event))
                />
                {t.option_flink()}
            </label>
            <button type="submit" class="button primary">{action}</button>
        </form>
    }
    .into_any()
}

fn span(millis: i64) -> String {
    if millis % MINUTE == 0 { format!("{}m", millis / MINUTE) } else { format!("{millis}ms") }
}

/// `options` are values with their names.
fn choice(label: &'static str, options: Vec<(String, String)>, chosen: RwSignal<String>) -> AnyView {
    let option = |(value, name): (String, String)| {
        let is_chosen = value == *chosen.read_untracked();
        view! { <option value=value selected=is_chosen>{name}</option> }
    };
    view! {
        <label>
            {label}
            <select class="field" on:change=move |event| chosen.set(event_target_value(&event))>
                {options.into_iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

fn text_field(label: &'static str, pattern: &'static str, text: RwSignal<String>) -> AnyView {
    view! {
        <label>
            {label}
            <input
                class="field"
                pattern=pattern
                placeholder=use_lang().option_all()
                spellcheck="false"
                value=text.get_untracked()
                on:input=move |event| text.set(event_target_value(&event))
            />
        </label>
    }
    .into_any()
}
