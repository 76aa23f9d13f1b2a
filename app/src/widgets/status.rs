//! How jobs and clusters are doing, and since when.

use leptos::prelude::*;
use logvane_model::{Cluster, Instance, JobState, Time};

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
    let seen = instance.seen;
    let why = move || match seen {
        Some(seen) => t.stale_since(&t.ago(clock.seconds_since(seen))),
        None => t.stale_detail().into(),
    };
    view! {
        <span class=class>
            {t.job_state(state)}
            {instance.stale.then(|| view! { <span class="tag warning" title=why>{t.stale()}</span> })}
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
