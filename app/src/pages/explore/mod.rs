//! The log panel over everything that is stored, over one process, or over all instances of a pipeline.

use leptos::prelude::*;
use logvane_model::LogFilter;
use logvane_operations as operations;

use super::way_to_files;
use crate::{
    Page,
    address::Key,
    browser,
    frame::use_overview,
    navigation::use_navigation,
    panel::{LogPanel, Origins},
    poll::poll,
    text::use_lang,
    widgets::{Icon, Menu, empty_state, icon_link, link_button, menu_link},
};

const PROCESSES_PERIOD_MS: u32 = 10_000;

pub fn page() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    browser::set_title(move || t.explore().into());
    let process = navigation.value(Key::Process);
    let (pipeline, node) = (navigation.value(Key::Pipeline), navigation.value(Key::Node));
    let filter = Memo::new(move |_| LogFilter {
        process: process.get(),
        pipeline: pipeline.get(),
        node: node.get(),
        ..navigation.address().log_filter()
    });
    let origins = Signal::derive(move || match (pipeline.get().or(node.get()), process.get()) {
        (Some(_), _) => Origins::Instances,
        (None, Some(_)) => Origins::Chains,
        (None, None) => Origins::Processes,
    });
    let scope = move || match [pipeline.get(), node.get()] {
        [None, None] => untrack(|| process_menu(process)),
        names => across_instances(names.into_iter().flatten().collect::<Vec<_>>().join(" › ")),
    };
    let silent = move || match pipeline.get().or(node.get()) {
        Some(name) => empty_state(Icon::Lines, t.node_silent(), name, ()),
        None => silent(process.get()),
    };
    view! {
        <h1 class="visually-hidden">{t.explore()}</h1>
        <LogPanel filter origins scope=scope.into_any() silent />
    }
    .into_any()
}

fn across_instances(name: String) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let everything = navigation.href(navigation.address().without(&[Key::Pipeline, Key::Node]));
    view! {
        <div class="scope part across">
            {Icon::Graph.view()}
            <h2 class="clip" title=name.clone()>{name.clone()}</h2>
            <span class="muted">{t.every_instance()}</span>
            {icon_link(Icon::Close, t.all_processes(), everything)}
        </div>
    }
    .into_any()
}

fn process_menu(process: Memo<Option<String>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let processes = poll(None, PROCESSES_PERIOD_MS, || (), |()| operations::processes());
    let label = move |name: Option<String>| name.unwrap_or_else(|| t.all_processes().into());
    let items = move || {
        let names = processes.value.get().unwrap_or_default().into_iter().map(Some);
        let item = |name: Option<String>| {
            let href = navigation.href_with(Key::Process, name.as_deref().unwrap_or_default());
            menu_link(href, name == process.get(), label(name))
        };
        [None].into_iter().chain(names).map(item).collect_view()
    };
    let button = move || {
        view! {
            {Icon::Server.view()}
            <span class="clip">{move || label(process.get())}</span>
            {Icon::ChevronDown.view()}
        }
    };
    view! { <Menu class="processes" button>{items}</Menu> }.into_any()
}

fn silent(process: Option<String>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    if let Some(process) = process {
        let everything = link_button(navigation.href(Page::Explore), t.all_processes());
        return empty_state(Icon::Server, t.process_silent(), process, everything);
    }
    let clusters = use_overview().value.get().unwrap_or_default().clusters;
    let mut next: Vec<_> = clusters.into_iter().map(|it| way_to_files(&it.name)).collect();
    if next.is_empty() {
        next.push(link_button(navigation.href(Page::Pipelines), t.welcome()));
    }
    empty_state(Icon::Lines, t.store_empty(), t.store_empty_detail(), next)
}
