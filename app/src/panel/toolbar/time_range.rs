//! The time filter: presets, and a range in the reader's zone.

use leptos::prelude::*;
use logvane_model::Time;
use web_sys::SubmitEvent;

use crate::{
    Address,
    address::Key,
    clock::{LocalTime, use_clock},
    format,
    navigation::use_navigation,
    text::{Lang, use_lang},
    widgets::{Icon, Menu, menu_link},
};

const fn presets(t: Lang) -> [(&'static str, &'static str); 7] {
    [
        ("", t.any_time()),
        ("5m", t.last_5_minutes()),
        ("15m", t.last_15_minutes()),
        ("1h", t.last_hour()),
        ("6h", t.last_6_hours()),
        ("24h", t.last_24_hours()),
        ("7d", t.last_7_days()),
    ]
}

/// Missing when there is no time limit.
pub fn label(address: &Address) -> Option<String> {
    let (t, clock) = (use_lang(), use_clock());
    let shown = |text: &str| {
        let local = text.parse().ok().and_then(|time| clock.local(time));
        local.map_or_else(|| text.to_owned(), |local| local.date_and_time())
    };
    Some(match (address.get(Key::Since), address.get(Key::Until)) {
        (None, None) => return None,
        (Some(since), None) => match presets(t).into_iter().find(|(preset, _)| *preset == since) {
            Some((_, name)) => name.into(),
            None => t.range_since(&shown(since)),
        },
        (None, Some(until)) => t.range_until(&shown(until)),
        (Some(since), Some(until)) => format::time_range(&shown(since), &shown(until)),
    })
}

pub fn time_menu() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let chosen = Memo::new(move |_| label(&navigation.address()));
    let items = move || {
        let item = |(since, name): (&str, &'static str)| {
            let to = navigation.address().with(Key::Since, since).with(Key::Until, "");
            menu_link(navigation.href(to.clone()), to == navigation.address(), name)
        };
        presets(t).into_iter().map(item).collect_view()
    };
    let button = move || {
        view! {
            {Icon::Clock.view()}
            <span class="clip" title=chosen>{move || chosen.get().unwrap_or_else(|| t.any_time().into())}</span>
            {Icon::ChevronDown.view()}
        }
    };
    view! {
        <Menu class="end time-range" chosen=Signal::derive(move || chosen.read().is_some()) button>
            <div>{items}</div>
            {range_form()}
        </Menu>
    }
    .into_any()
}

fn range_form() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let bound =
        |key| RwSignal::new(navigation.address_untracked().get(key).and_then(|it| it.parse::<Time>().ok()));
    let (since, until) = (bound(Key::Since), bound(Key::Until));
    let is_backwards = move || since.get().zip(until.get()).is_some_and(|(since, until)| until <= since);
    let submit = move |submit: SubmitEvent| {
        submit.prevent_default();
        let text = |bound: RwSignal<Option<Time>>| {
            bound.get_untracked().map(|it| it.to_string()).unwrap_or_default()
        };
        navigation.push(
            navigation.address_untracked().with(Key::Since, &text(since)).with(Key::Until, &text(until)),
        );
    };
    view! {
        <form on:submit=submit>
            {time_field(t.range_from(), since)}
            {time_field(t.range_to(), until)}
            <p class="invalid" role="alert" hidden=move || !is_backwards()>{t.range_backwards()}</p>
            <button type="submit" class="button primary" disabled=is_backwards>{t.apply()}</button>
        </form>
    }
    .into_any()
}

fn time_field(label: &'static str, time: RwSignal<Option<Time>>) -> AnyView {
    let value = time.get_untracked().map(|time| LocalTime::of(time).date_and_time().replace(' ', "T"));
    view! {
        <label>
            {label}
            <input
                class="field"
                type="datetime-local"
                step="1"
                max="9999-01-01T00:00"
                value=value
                on:input=move |event| time.set(LocalTime::parse(&event_target_value(&event)))
            />
        </label>
    }
    .into_any()
}
