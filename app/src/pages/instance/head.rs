//! The breadcrumb with its instance switcher, the tabs, and the link to Flink.

use leptos::prelude::*;
use logvane_model::Instance;
use logvane_operations as operations;

use super::{Shown, tab};
use crate::{
    Address, Page,
    address::Key,
    format,
    frame::use_overview,
    navigation::use_navigation,
    poll::poll,
    text::use_lang,
    widgets::{Icon, Menu, age, flink_link, job_state, menu_link, quiet_link},
};

const RESTARTS_PERIOD_MS: u32 = 10_000;

pub(super) fn head(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let instance = Memo::new(move |_| shown.view.read().instance.clone());
    let pipeline = move || instance.get().pipeline;
    let list = move || {
        navigation.href(Address::from(Page::Pipelines).with(Key::Find, &pipeline().unwrap_or_default()))
    };
    let restarts =
        Memo::new(move |_| shown.timeline.value.read().as_ref().map_or(0, |timeline| timeline.restart_count));
    let button =
        move || view! { {move || summary(&instance.read(), restarts.get())} {Icon::ChevronDown.view()} };
    view! {
        <div class="instance-head">
            <h1><a href=list>{move || pipeline().unwrap_or_else(|| t.only_in_logs().into())}</a></h1>
            {Icon::ChevronRight.view()}
            <Menu class="switcher" title=t.switch_instance() button>{siblings(shown)}</Menu>
            {tab::tabs(shown)}
            <span class="spacer"></span>
            {move || quiet_link(navigation.href(Page::Deploy(instance.get().id)), t.deploy())}
            {move || instance.get().cluster.map(log_files)}
            {move || shown.view.read().flink_url.clone().map(flink_link)}
        </div>
    }
    .into_any()
}

/// Only a watched cluster has a page.
fn log_files(cluster: String) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let is_watched =
        use_overview().value.read().iter().flat_map(|it| &it.clusters).any(|it| it.name == cluster);
    let href = navigation.href(Page::Cluster(cluster));
    is_watched.then(|| quiet_link(href, t.log_files())).into_any()
}

pub(super) fn summary(instance: &Instance, restarts: usize) -> AnyView {
    view! {
        <strong>{instance.cluster.clone()}</strong>
        <code class="clip">{format::short_id(&instance.id).to_owned()}</code>
        {job_state(instance)}
        <span class="restarts">{(restarts > 0).then(|| use_lang().restarts(restarts))}</span>
        {age(instance.started)}
    }
    .into_any()
}

/// Their restarts are counted only while the menu is open.
fn siblings(shown: Shown) -> AnyView {
    let counts =
        poll(None, RESTARTS_PERIOD_MS, move || shown.id.get_value(), operations::restart_counts).value;
    let item = move |instance: &Instance| {
        let count =
            counts.read().iter().flatten().find(|(id, _)| *id == instance.id).map(|(_, count)| *count);
        sibling(instance, count.unwrap_or(0), shown)
    };
    (move || shown.view.read().siblings.iter().map(item).collect_view(), move || together(shown)).into_any()
}

/// The same node's lines from every instance of the pipeline.
fn together(shown: Shown) -> Option<AnyView> {
    let (t, navigation) = (use_lang(), use_navigation());
    let pipeline =
        shown.view.with(|view| view.instance.pipeline.clone().filter(|_| view.siblings.len() > 1))?;
    let selection = shown.selection.get();
    let node = selection.name().or(selection.id());
    let to = (navigation.address().on(Page::Explore).without(&[Key::Tab, Key::With, Key::Graph]))
        .with(Key::Pipeline, &pipeline)
        .with(Key::Node, node.unwrap_or_default());
    let label = if node.is_some() { t.node_in_every_instance() } else { t.lines_of_every_instance() };
    Some(menu_link(navigation.href(to), false, view! { <span class="together">{label}</span> }))
}

fn sibling(instance: &Instance, restarts: usize, shown: Shown) -> AnyView {
    let navigation = use_navigation();
    let selection = shown.selection.get();
    let is_current = instance.id == shown.view.read().instance.id;
    let mut to = navigation.address();
    if !is_current {
        to = to
            .on(Page::Instance(instance.id.clone()))
            .with(Key::With, "")
            .with(Key::Node, selection.id().unwrap_or_default())
            .with(Key::NodeName, selection.name().unwrap_or_default());
    }
    menu_link(navigation.href(to), is_current, summary(instance, restarts))
}
