//! One cluster: its REST API, its logs, its jar, and its next step.

use leptos::prelude::*;
use logvane_model::{ClusterCheck, JarCheck, NextStep, Route};

use super::settings;
use crate::{
    Page,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, age, cluster_health, fact, link_button},
};

pub fn card(check: Memo<ClusterCheck>) -> AnyView {
    let name = check.get_untracked().name;
    let next = Memo::new(move |_| check.read().next.clone());
    view! {
        <li class="check">
            <h2 class="clip">{name.clone()}</h2>
            {move || facts(&check.read())}
            {move || next_step(&next.read(), &name)}
        </li>
    }
    .into_any()
}

fn state(class: &'static str, content: impl IntoAny) -> AnyView {
    view! { <span class=class>{content.into_any()}</span> }.into_any()
}

fn facts(check: &ClusterCheck) -> AnyView {
    let t = use_lang();
    let rest = check.rest.as_ref().map_or_else(|| state("state none", t.not_watched()), cluster_health);
    let delay = check.delay_ms.map(|millis| state("muted", t.stored_after(&t.duration(millis.max(0)))));
    let logs = match check.last_line {
        Some(time) => (state("state good", age(Some(time))), delay).into_any(),
        None => state("state none", t.no_lines_yet()),
    };
    let layouts = if check.layouts.is_empty() { "–".into() } else { check.layouts.join(", ") };
    let rest_problem = check.rest.as_ref().and_then(|rest| Some(t.reason_flink(rest.problem.as_ref()?)));
    let faults = rest_problem.into_iter().chain(check.jars.iter().filter_map(fault));
    view! {
        <dl class="facts">
            {fact(t.check_rest(), rest)}
            {fact(t.check_logs(), logs)}
            {fact(t.check_layout(), layouts.into_any())}
            {fact(t.check_jar(), jar(check))}
        </dl>
        {faults.map(|text| state("check-fault", text)).collect_view()}
    }
    .into_any()
}

fn jar(check: &ClusterCheck) -> AnyView {
    let t = use_lang();
    let Some(first) = check.jars.first() else { return state("state none", t.no_jar()) };
    let count = check.jars.iter().filter(|jar| jar.role == "taskmanager").count();
    let all = check.task_managers.unwrap_or(count).max(count);
    let is_whole = count == all && check.jars.iter().all(|jar| jar.problem.is_none());
    let coverage = state(if is_whole { "state good" } else { "state changing" }, t.jar_on(count, all));
    (coverage, state("muted", first.version.clone())).into_any()
}

fn fault(jar: &JarCheck) -> Option<String> {
    let t = use_lang();
    let dropped = (jar.dropped > 0).then(|| t.jar_dropped(&t.lines(jar.dropped, false)));
    let faults: Vec<_> = dropped.into_iter().chain(jar.problem.clone()).collect();
    (!faults.is_empty()).then(|| format!("{}: {}", jar.process, faults.join(" ")))
}

fn next_step(step: &NextStep, cluster: &str) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let show =
        |route| Some(link_button(navigation.href(settings::address(cluster, route)), t.show_settings()));
    let action = match step {
        NextStep::SendLogs | NextStep::AddAppender => show(Route::Direct),
        NextStep::AddJar => show(Route::Kafka),
        NextStep::AddJarForSwitch => show(Route::Keyed),
        NextStep::LookIntoDrops { .. } => {
            Some(link_button(navigation.href(Page::Cluster(cluster.into())), t.log_files()))
        }
        _ => None,
    };
    let is_done = *step == NextStep::Nothing;
    view! {
        <p class="next-step" class:fault=step.is_fault()>
            {if is_done { Icon::Check.view() } else { view! { <strong>{t.next_step_heading()}</strong> }.into_any() }}
            <span>{t.next_step(step)}</span>
            {action}
        </p>
    }
    .into_any()
}
