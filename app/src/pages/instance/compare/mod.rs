//! The Compare tab: how this instance was deployed unlike another, and what it says that the other does not.

mod setup;

use leptos::prelude::*;
use logvane_model::{
    BUILD_NODE, Change, Compared, Comparison, ErrorKind, Instance, Level, NodeChanges, Trend,
};
use logvane_operations as operations;

use super::{Shown, head};
use crate::{
    Address, Page,
    address::Key,
    format,
    frame::refresh_problem,
    navigation::use_navigation,
    poll::poll,
    text::use_lang,
    widgets::{
        Icon, Menu, Tone, banner, empty_state, error_state, level_class, loading, menu_link, pattern_text,
    },
};

const PERIOD_MS: u32 = 15_000;
/// Of each node, until more are asked for, so that one node does not push the others out of sight.
const FIRST_CHANGES: usize = 5;

pub(super) fn compare(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let chosen = navigation.value(Key::With);
    // With none chosen the server picks one, since only it knows which deploys ever ran.
    let pair = move || (shown.id.get_value(), chosen.get().unwrap_or_default());
    let polled = poll(None, PERIOD_MS, pair, |(instance, other)| operations::compare(instance, Some(other)));
    let comparison = Memo::new(move |_| polled.value.get().filter(|_| polled.is_current.get()));
    let other = Memo::new(move |_| {
        chosen.get().or_else(|| Some(comparison.read().as_ref()?.instances[1].instance.id.clone()))
    });
    let opened = RwSignal::new(Vec::new());
    let content = move || match (&*comparison.read(), polled.error.get()) {
        (Some(comparison), _) => (
            refresh_problem(polled.error),
            setup::changes(comparison, opened),
            changes(comparison, opened),
            setup::caveat(comparison),
        )
            .into_any(),
        (None, Some(error)) if error.kind == ErrorKind::NotFound && chosen.read().is_none() => {
            empty_state(Icon::Graph, t.nothing_to_compare(), t.nothing_to_compare_detail(), ())
        }
        (None, Some(error)) => error_state(error, ()),
        (None, None) => loading(),
    };
    let has_no_choice = move || other.read().is_none() && shown.view.read().siblings.len() < 2;
    view! {
        <div class="tab-body">
            <div class="page compare">
                <div class="compare-head" hidden=has_no_choice>
                    <span class="muted">{t.compared_with()}</span>
                    {other_menu(shown, other)}
                </div>
                {content}
            </div>
        </div>
    }
    .into_any()
}

fn other_menu(shown: Shown, other: Memo<Option<String>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let is_other = move |instance: &Instance| other.read().as_ref() == Some(&instance.id);
    let name = move || match shown.view.read().siblings.iter().find(|it| is_other(it)) {
        Some(instance) => head::summary(instance, 0),
        None => other.get().unwrap_or_else(|| t.choose_instance().into()).into_any(),
    };
    let items = move || {
        let view = shown.view.read();
        let item = |it: &Instance| {
            menu_link(navigation.href_with(Key::With, &it.id), is_other(it), head::summary(it, 0))
        };
        view.siblings.iter().filter(|it| it.id != view.instance.id).map(item).collect_view()
    };
    view! { <Menu class="switcher" button=move || (name, Icon::ChevronDown.view())>{items}</Menu> }.into_any()
}

/// Its cluster where that tells the two apart. Ids are too long for a column, and stand just above.
fn column_name(instances: &[Compared; 2], side: usize) -> String {
    let t = use_lang();
    let is_told_by_cluster = instances[0].instance.cluster != instances[1].instance.cluster;
    let cluster = instances[side].instance.cluster.as_deref().filter(|_| is_told_by_cluster);
    cluster.unwrap_or(if side == 0 { t.this_one() } else { t.the_other() }).into()
}

fn changes(comparison: &Comparison, opened: RwSignal<Vec<String>>) -> AnyView {
    let (t, Comparison { instances, nodes, at_least, notices, setup }) = (use_lang(), comparison);
    let (changed, same): (Vec<_>, Vec<_>) = nodes.iter().partition(|node| !node.changes.is_empty());
    let notices =
        notices.iter().map(|notice| t.notice(notice)).chain(at_least.then(|| t.comparison_at_least().into()));
    let notices: Vec<_> = notices.map(|text| banner(Tone::Warning, "", text)).collect();
    if changed.is_empty() {
        let verdict = match comparison.is_conclusive() {
            // Below a table of differences, a large verdict would seem to deny them.
            is_conclusive if !setup.changes.is_empty() => {
                let text = if is_conclusive { t.logs_alike() } else { t.logs_inconclusive() };
                view! { <p class="faint">{text}</p> }.into_any()
            }
            true => empty_state(Icon::Check, t.no_differences(), t.no_differences_detail(), ()),
            false => empty_state(Icon::Warning, t.inconclusive(), t.inconclusive_detail(), ()),
        };
        return (notices, verdict).into_any();
    }
    let column = |side: usize| {
        let span = t.duration(instances[side].span_ms);
        view! { <th scope="col" class="number" title=instances[side].instance.id.clone()>{column_name(instances, side)} <small>{span}</small></th> }
    };
    let same = (!same.is_empty() && comparison.is_conclusive()).then(|| {
        view! { <p class="faint">{t.alike_in(&same.into_iter().map(name_of).collect::<Vec<_>>().join(", "))}</p> }
    });
    view! {
        {notices}
        <div class="card changes">
            <table>
                <thead>
                    <tr>
                        <th scope="col">{t.change()}</th>
                        <th scope="col">{t.pattern_or_problem()}</th>
                        {[0, 1].map(column)}
                    </tr>
                </thead>
                {changed.into_iter().map(|node| group(node, instances, opened)).collect_view()}
            </table>
        </div>
        {same}
    }
    .into_any()
}

fn name_of(node: &NodeChanges) -> String {
    let t = use_lang();
    let is_build = node.ids[0].as_deref() == Some(BUILD_NODE);
    node.name.clone().unwrap_or_else(|| if is_build { t.build_log() } else { t.on_no_node() }.into())
}

fn group(node: &NodeChanges, instances: &[Compared; 2], opened: RwSignal<Vec<String>>) -> AnyView {
    let t = use_lang();
    let pages = [0, 1].map(|side| {
        let page = Address::from(Page::Instance(instances[side].instance.id.clone()));
        page.with(Key::Node, node.ids[side].as_deref().unwrap_or_default())
    });
    let name = name_of(node);
    let is_open = opened.read().contains(&name);
    let (drawn, folded) =
        node.changes.split_at(node.changes.len().min(if is_open { usize::MAX } else { FIRST_CHANGES }));
    let rest = match (folded.len(), node.unlisted) {
        (0, 0) => None,
        (0, unlisted) => Some(t.lesser_changes(unlisted).into_any()),
        (folded, _) => Some(view! {
            <button type="button" class="link" on:click=move |_| opened.write().push(name.clone())>{t.more_changes(folded)}</button>
        }.into_any()),
    };
    // No page shows just the lines that are on none of a chain's or an instance's nodes.
    let all_lines = |side: usize| {
        let page = pages[side].clone().with(Key::View, "patterns");
        count(node.lines[side], (!node.has_parts[side]).then_some(page))
    };
    view! {
        <tbody>
            <tr>
                <th scope="rowgroup" colspan="2" title=name_of(node)>{name_of(node)}</th>
                {[0, 1].map(all_lines)}
            </tr>
            {drawn.iter().map(|change| row(change, &pages)).collect_view()}
            {rest.map(|rest| view! { <tr><td></td><td class="muted" colspan="3">{rest}</td></tr> })}
        </tbody>
    }
    .into_any()
}

fn row(change: &Change, pages: &[Address; 2]) -> AnyView {
    let t = use_lang();
    let (trend, class) = match change.trend {
        Trend::New => (t.trend_new(), "tag rising"),
        Trend::More => (t.trend_more(), "tag rising"),
        Trend::Gone => (t.trend_gone(), "tag"),
        Trend::Less => (t.trend_less(), "tag"),
    };
    let (kind, text) = match change.is_problem {
        true => (Some(t.problem()), change.text.clone().into_any()),
        false => (change.level.map(Level::name), pattern_text(&change.text)),
    };
    let lines =
        |side: usize| change.search.as_ref().map(|search| pages[side].clone().with(Key::Search, search));
    view! {
        <tr class=format!("change {}", level_class(change.level))>
            <td><span class=class>{trend}</span></td>
            <td><div class="said"><span class="level">{kind}</span> <span class="wording">{text}</span></div></td>
            {[0, 1].map(|side| count(change.counts[side], lines(side)))}
        </tr>
    }
    .into_any()
}

fn count(count: u64, lines: Option<Address>) -> AnyView {
    let text = if count == 0 { "–".into() } else { format::grouped(count) };
    let href = lines.filter(|_| count > 0).map(|to| use_navigation().href(to));
    view! { <td class="number"><a class:link=href.is_some() href=href.clone()>{text}</a></td> }.into_any()
}
