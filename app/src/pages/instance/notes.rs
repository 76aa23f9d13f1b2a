//! What the graph cannot show: where it comes from, and the lines that are on none of its nodes.

use leptos::prelude::*;
use logvane_model::{GraphOrigin, Health, Hits, Notice};

use super::{Selection, Shown};
use crate::{
    Address, Page,
    address::Key,
    clock::use_clock,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, Menu, menu_link},
};

pub(super) fn notes(shown: Shown, health: RwSignal<Option<Health>>, hits: Memo<Option<Hits>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let lines = move |count: u64, at_least| (count > 0).then(|| t.lines(count, at_least));
    let unplaced =
        Memo::new(move |_| shown.counts.read().as_ref().and_then(|it| lines(it.unplaced, it.at_least)));
    let unclaimed =
        Memo::new(move |_| shown.counts.read().as_ref().and_then(|it| lines(it.unclaimed, it.at_least)));
    let has_unclaimed = Memo::new(move |_| unclaimed.read().is_some());
    let origin = move || {
        let graph = shown.graph.read();
        let is_from_logs = graph.origin == GraphOrigin::Logs && graph.width > 0.0;
        is_from_logs.then(|| view! { <span title=t.graph_from_logs_detail()>{t.graph_from_logs()}</span> })
    };
    let unplaced = move || {
        let (text, href) = (t.unplaced(&unplaced.get()?), navigation.href_with(Key::Node, ""));
        Some(view! { <a class="button quiet" href=href title=t.unplaced_detail()>{text}</a> })
    };
    let clock = use_clock();
    let is_gone = Memo::new(move |_| shown.view.read().instance.gone);
    let old_health = move || {
        if is_gone.get() {
            return Some(view! { <span class="tag warning">{t.gone_detail()}</span> }.into_any());
        }
        let Health { seen, problem, .. } = health.get()?;
        let text = seen.map_or_else(
            || t.health_missing().into(),
            |seen| t.health_old(&t.duration(clock.seconds_since(seen).max(1) as i64 * 1000)),
        );
        problem.map(|problem| view! { <span class="tag warning" title=problem>{text}</span> }.into_any())
    };
    let found = move || {
        let Hits { total, last, at_least, .. } = hits.get()?;
        let last = Selection::resolve(&shown.graph.read(), last.as_deref(), None);
        let parts = [Some(t.found(&t.lines(total, at_least))), last.name().map(|name| t.last_in(name))];
        Some(
            view! { <strong class="clip found">{parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</strong> },
        )
    };
    let doubts = move || {
        let tag = |notice: &Notice| view! { <span class="tag warning clip" title=t.notice(notice)>{t.notice(notice)}</span> };
        hits.read().iter().flat_map(|it| &it.notices).map(tag).collect_view()
    };
    view! {
        <div class="graph-notes">
            {found}
            {doubts}
            {old_health}
            {origin} {unplaced} {move || has_unclaimed.get().then(|| unclaimed_menu(shown, unclaimed))}
        </div>
    }
    .into_any()
}

fn unclaimed_menu(shown: Shown, lines: Memo<Option<String>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let button =
        move || view! { {move || lines.get().map(|it| t.unclaimed(&it))} {Icon::ChevronDown.view()} };
    let links = move || {
        let link = |process: &String| {
            let to = Address::from(Page::Explore).with(Key::Process, process);
            menu_link(navigation.href(to), false, process.clone())
        };
        shown.view.read().processes.iter().map(link).collect_view()
    };
    view! {
        <Menu class="quiet" button>
            <p>{t.unclaimed_detail()}</p>
            {links}
        </Menu>
    }
    .into_any()
}
