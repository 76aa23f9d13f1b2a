//! One outage: what failed first and why, what it had just logged, and what it cost.

use leptos::prelude::*;
use logvane_model::Restart;

use crate::{
    Address, Page,
    address::Key,
    navigation::use_navigation,
    pages::instance::{Selection, Shown},
    panel::excerpt,
    text::{Lang, use_lang},
    widgets::{Icon, fact, moment, quiet_link, root_cause, trace_on_request},
};

pub fn title(restart: &Restart, t: Lang) -> &'static str {
    match restart {
        Restart { lost_task_manager: Some(_), .. } => t.task_manager_lost(),
        Restart { lost_job_manager: true, tries: 0, .. } => t.job_manager_lost(),
        Restart { lost_job_manager: true, .. } => t.job_manager_failover(),
        Restart { is_final: true, .. } => t.job_failed(),
        _ => t.restart(),
    }
}

pub(super) fn card(restart: Restart, shown: Shown) -> AnyView {
    let t = use_lang();
    let last_good = restart.checkpoint.filter(|it| restart.restored.is_none_or(|restored| restored == it.id));
    let checkpoint = match (last_good, restart.restored) {
        (Some(it), _) => t.checkpoint_before(it.id, &t.duration(restart.time.millis() - it.time.millis())),
        (None, Some(id)) => format!("#{id}"),
        (None, None) => t.none_known().into(),
    };
    let checkpoint_label =
        if restart.restored.is_some() { t.restored_from() } else { t.last_good_checkpoint() };
    let tries = (restart.tries > 1).then(|| t.restarts(restart.tries));
    let has_cause = !restart.failure.headline.is_empty();
    let also = |headline: &String| view! { <p class="other-cause"><span>{t.also_failed()}</span> {headline.clone()}</p> };
    let recovery = match restart.recovery_ms {
        Some(millis) => t.duration(millis),
        None => if restart.is_final { t.never_recovered() } else { t.not_seen_to_recover() }.into(),
    };
    let earlier = (restart.unlisted_repeats > 0).then(|| t.unlisted_times(restart.unlisted_repeats));
    let repeats = (!restart.repeats.is_empty()).then(|| {
        view! {
            <details class="repeats">
                <summary>{Icon::ChevronRight.view()} {t.repeats(&t.outages(restart.repeat_count()))}</summary>
                <p>{restart.repeats.iter().copied().map(moment).collect_view()} <span>{earlier}</span></p>
            </details>
        }
    });
    view! {
        <article class="card restart-card">
            <h2>{title(&restart, t)} <code>{restart.lost_task_manager.clone()}</code></h2>
            {has_cause.then(|| root_cause(&restart.failure))}
            {restart.other_causes.iter().map(also).collect_view()}
            <dl class="facts">
                {fact(t.failed_first(), first_to_fail(&restart, shown))}
                {fact(checkpoint_label, checkpoint.into_any())}
                {fact(t.time_to_recover(), view! { {recovery} <span class="muted">{tries}</span> }.into_any())}
                {fact(t.followers(), restart.followers.to_string().into_any())}
            </dl>
            {lines(&restart)}
            {has_cause.then(|| trace_on_request(Signal::stored(restart.failure.causes.clone())))}
            {repeats}
        </article>
    }
    .into_any()
}

fn first_to_fail(restart: &Restart, shown: Shown) -> AnyView {
    let t = use_lang();
    let place = Selection::resolve(&shown.graph.read_untracked(), restart.node.as_deref(), None);
    let Some(name) = place.name().or(restart.chain.as_deref()) else {
        return match restart {
            Restart { lost_job_manager: true, .. } => "JobManager",
            Restart { lost_task_manager: Some(_), .. } => "TaskManager",
            _ => t.whole_job(),
        }
        .into_any();
    };
    let subtask = restart.subtask.map(|number| number.to_string());
    let to = Address::from(Page::Instance(shown.id.get_value()))
        .with(Key::Node, place.id().unwrap_or_default())
        .with(Key::Subtask, subtask.as_deref().unwrap_or_default());
    view! {
        <a class="link clip" href=use_navigation().href(to) title=name.to_owned()>{name.to_owned()}</a>
        <span class="muted">{subtask.map(|number| t.subtask_number(&number))}</span>
    }
    .into_any()
}

fn lines(restart: &Restart) -> Option<AnyView> {
    let (t, filter) = (use_lang(), restart.lines.as_ref()?);
    if restart.lines_before.is_empty() {
        return Some(view! { <p class="faint">{t.no_lines_before()}</p> }.into_any());
    }
    let lines = view! {
        <header>
            <h3>{if restart.lost_task_manager.is_some() { t.last_lines() } else { t.lines_before() }}</h3>
            {quiet_link(use_navigation().href(filter), t.earlier_lines())}
        </header>
        {excerpt(restart.lines_before.clone())}
    };
    Some(lines.into_any())
}
