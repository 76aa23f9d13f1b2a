//! A card for each watched cluster.

use leptos::prelude::*;
use logvane_model::Cluster;

use crate::{
    Page,
    clock::use_clock,
    frame::use_overview,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, cluster_health},
};

pub fn clusters() -> AnyView {
    let (t, overview) = (use_lang(), use_overview());
    let cards = move || {
        let overview = overview.value.get().filter(|overview| !overview.clusters.is_empty())?;
        let cards = overview.clusters.into_iter().map(card).collect_view();
        Some(view! { <nav class="clusters" aria-label=t.clusters()>{cards}</nav> })
    };
    cards.into_any()
}

fn card(cluster: Cluster) -> AnyView {
    let (t, navigation, clock) = (use_lang(), use_navigation(), use_clock());
    let health = cluster_health(&cluster);
    let last_seen = cluster.seen.map(|seen| t.cluster_last_seen(&t.ago(clock.seconds_since(seen))));
    let problem = cluster.problem.map(|problem| {
        view! { <span class="cluster-problem">{t.reason_flink(&problem)} <span class="muted">{last_seen}</span></span> }
    });
    let href = navigation.href(Page::Cluster(cluster.name.clone()));
    view! {
        <a class="card cluster" href=href>
            <strong>{cluster.name}</strong>
            {health}
            <span class="cluster-url">{cluster.url}</span>
            <span class="cluster-files">{t.log_files()} {Icon::ChevronRight.view()}</span>
            {problem}
        </a>
    }
    .into_any()
}
