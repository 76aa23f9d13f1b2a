//! A strip for each switch that is on: where, for how long, and whether it works.

use leptos::prelude::*;
use logvane_model::{Obstacle, Role, Switch};

use crate::{
    Address, Page,
    address::Key,
    format,
    frame::use_overview,
    navigation::use_navigation,
    pages::instance::Shown,
    text::{Lang, use_lang},
    widgets::{Icon, Tone, banner, icon_button},
};

pub(in crate::pages::instance) fn strips(shown: Shown) -> AnyView {
    let (t, switches) = (use_lang(), shown.switches);
    let on = move || {
        let mut on = switches.on.get().unwrap_or_default();
        on.retain(|switch| switches.seconds_left(switch) > 0);
        on
    };
    let error = move || {
        let dismiss = || icon_button(Icon::Close, t.dismiss(), move || switches.error.set(None));
        switches.error.get().map(|error| banner(Tone::Error, t.switch_failed(), (t.error(&error), dismiss())))
    };
    let draw = move |switch| strip(switch, shown);
    view! {
        <div class="panel-banners">{error} <For each=on key=|switch| switch.rule.id.clone() children=draw /></div>
    }
    .into_any()
}

fn strip(first: Switch, shown: Shown) -> AnyView {
    let (t, navigation, overview, switches) = (use_lang(), use_navigation(), use_overview(), shown.switches);
    let node = StoredValue::new(first.node.clone());
    let latest = Memo::new(move |_| switches.at(node.read_value().as_deref()));
    let time_left =
        move || latest.get().map(|it| t.time_left(&format::countdown(switches.seconds_left(&it))));
    let effect =
        Memo::new(move |_| latest.get().map(|it| (it.applied, it.needed, it.is_in_doubt(), it.obstacle)));
    let status = move || {
        let (applied, needed, is_in_doubt, obstacle) = effect.get()?;
        let count = (needed > 0 && !is_in_doubt).then(|| t.applied_on(applied, needed));
        let words: Vec<_> = count.into_iter().chain(obstacle.as_ref().map(|it| t.obstacle(it))).collect();
        let setup = (obstacle == Some(Obstacle::NoJar)).then(|| {
            let cluster = shown.view.get_untracked().instance.cluster.unwrap_or_default();
            let href = navigation.href(Address::from(Page::Setup).with(Key::Cluster, &cluster));
            view! { <a class="link" href=href>{t.add_the_jar()}</a> }
        });
        let class = if obstacle.is_some() { "state changing" } else { "state good" };
        Some(view! { <span class=class>{words.join(" · ")}</span> {setup} })
    };
    let place = first.name.clone().or(first.node.clone()).unwrap_or_else(|| t.whole_instance().into());
    view! {
        <div class="banner debug-strip">
            <span class="tag debug">{first.rule.level.name()}</span>
            <div class="banner-text">
                <a class="clip" href=move || navigation.href_with(Key::Node, &node.get_value().unwrap_or_default())>
                    <strong>{place}</strong>
                </a>
                <span class="countdown">{time_left}</span>
                {status}
                <span class="faint">{particulars(&first, t)}</span>
            </div>
            <button
                type="button"
                class="button"
                hidden=move || overview.value.read().as_ref().is_none_or(|it| it.caller.role != Role::Operator)
                on:click=move |_| switches.turn_off(node.get_value())
            >
                {if first.node.is_some() { t.switch_off() } else { t.switch_all_off() }}
            </button>
        </div>
    }
    .into_any()
}

fn particulars(Switch { rule, by, .. }: &Switch, t: Lang) -> String {
    let parts = [
        rule.subtask.map(|number| t.subtask_number(&number.to_string())),
        rule.logger.as_ref().map(|prefix| format!("{prefix}*")),
        rule.flink.then(|| t.with_flink().into()),
        Some(t.switched_by(by)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
