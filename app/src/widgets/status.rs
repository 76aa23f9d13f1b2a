//! How jobs and clusters are doing, and since when.

use leptos::prelude::*;
use logvane_model::{Cluster, Instance, JobState, Outcome, Time};

use crate::{clock::use_clock, text::use_lang};

pub fn job_state(instance: &Instance) -> AnyView {
    let (t, clock) = (use_lang(), use_clock());
    let Some(state) = instance.state else {
        return view! { <span class="state none" title=t.state_unknown_detail()>{t.state_unknown()}</span> }
            .into_any();
    };
    let class = match state {
        _ if instance.stale => "state none",
        JobState::Running => "state good",
        JobState::Failing | JobState::Failed => "state bad",
        JobState::Finished | JobState::Canceled | JobState::Unknown => "state",
        _ => "state changing",
    };
    let (seen, is_gone) = (instance.seen, instance.gone);
    let doubt = if is_gone { t.gone() } else { t.stale() };
    let why = move || match seen {
        Some(seen) if is_gone => t.gone_since(&t.ago(clock.seconds_since(seen))),
        Some(seen) => t.stale_since(&t.ago(clock.seconds_since(seen))),
        None => t.stale_detail().into(),
    };
    view! {
        <span class=class>
            {t.job_state(state)}
            {instance.stale.then(|| view! { <span class="tag warning" title=why>{doubt}</span> })}
        </span>
    }
    .into_any()
}

pub fn cluster_health(cluster: &Cluster) -> AnyView {
    let t = use_lang();
    let (class, label) = match (&cluster.problem, &cluster.version) {
        (Some(_), _) => ("state bad", t.cluster_unreachable().into()),
        (None, Some(version)) => ("state good", t.flink_version(version)),
        (None, None) => ("state none", t.cluster_connecting().into()),
    };
    view! { <span class=class>{label}</span> }.into_any()
}

/// How long ago, with the exact time on hover.
pub fn age(time: Option<Time>) -> AnyView {
    let (t, clock) = (use_lang(), use_clock());
    let exact = move || Some(clock.local(time?)?.date_and_time());
    let ago = move || time.map_or_else(|| "–".into(), |time| t.ago(clock.seconds_since(time)));
    view! { <span class="age" title=exact>{ago}</span> }.into_any()
}

/// The time of day, with the date unless that is today's.
pub fn moment(time: Time) -> AnyView {
    let clock = use_clock();
    let text = move || {
        let (local, now) = (clock.local(time)?, clock.local(clock.now())?);
        Some(if local.date == now.date { local.time } else { local.date_and_time() })
    };
    view! { <time datetime=time.to_string()>{text}</time> }.into_any()
}

pub fn outcome(outcome: Outcome) -> AnyView {
    let class = match outcome {
        Outcome::Succeeded => "state good",
        Outcome::Failed | Outcome::LikelyFailed => "state bad",
        Outcome::UnderWay => "state changing",
        Outcome::Cancelled | Outcome::Submitted => "state",
        Outcome::Awaited | Outcome::Unknown => "state none",
    };
    view! { <span class=class>{use_lang().outcome(outcome)}</span> }.into_any()
}
