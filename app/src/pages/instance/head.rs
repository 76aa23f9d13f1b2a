//! The breadcrumb with its instance switcher, the tabs, and the link to Flink.

use leptos::prelude::*;
use logvane_model::{BUILD_NODE, Instance};

use super::{Selection, Shown};
use crate::{
    Address, Page,
    address::Key,
    format,
    frame::use_overview,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, Menu, age, flink_link, job_state, menu_link},
};

pub(super) fn head(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let instance = Memo::new(move |_| shown.view.read().instance.clone());
    let pipeline = move || instance.get().pipeline;
    let list = move || {
        navigation.href(Address::from(Page::Pipelines).with(Key::Find, &pipeline().unwrap_or_default()))
    };
    let button = move || view! { {move || summary(&instance.read())} {Icon::ChevronDown.view()} };
    let siblings = move || shown.view.read().siblings.iter().map(|it| sibling(it, shown)).collect_view();
    let is_build_log = move || *shown.selection.read() == Selection::Build;
    let build_errors = move || {
        let errors = shown.counts.read().as_ref()?.places.get(BUILD_NODE)?.errors();
        (errors > 0).then(|| view! { <span class="tag error">{format::compact(errors)}</span> })
    };
    let graph_href = move || match is_build_log() {
        true => navigation.href_with(Key::Node, ""),
        false => navigation.href(navigation.address()),
    };
    view! {
        <div class="instance-head">
            <h1><a href=list>{move || pipeline().unwrap_or_else(|| t.only_in_logs().into())}</a></h1>
            {Icon::ChevronRight.view()}
            <Menu class="switcher" title=t.switch_instance() button>{siblings}</Menu>
            <nav class="tabs">
                <a href=graph_href aria-current=move || (!is_build_log()).then_some("page")>{t.graph()}</a>
                <a
                    href=move || navigation.href_with(Key::Node, BUILD_NODE)
                    aria-current=move || is_build_log().then_some("page")
                >
                    {t.build_log()}
                    {build_errors}
                </a>
            </nav>
            <span class="spacer"></span>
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
    is_watched.then(|| view! { <a class="button quiet" href=href>{t.log_files()}</a> }).into_any()
}

fn summary(instance: &Instance) -> AnyView {
    view! {
        <strong>{instance.cluster.clone()}</strong>
        <code class="clip">{format::short_id(&instance.id).to_owned()}</code>
        {job_state(instance)}
        {age(instance.started)}
    }
    .into_any()
}

fn sibling(instance: &Instance, shown: Shown) -> AnyView {
    let navigation = use_navigation();
    let selection = shown.selection.get();
    let is_current = instance.id == shown.view.read().instance.id;
    let mut to = navigation.address();
    if !is_current {
        to = to
            .on(Page::Instance(instance.id.clone()))
            .with(Key::Node, selection.id().unwrap_or_default())
            .with(Key::NodeName, selection.name().unwrap_or_default());
    }
    menu_link(navigation.href(to), is_current, summary(instance))
}
