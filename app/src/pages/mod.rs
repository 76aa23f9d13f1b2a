//! A folder for each page.

mod cluster;
mod deploy;
mod deploys;
mod explore;
mod instance;
mod pipelines;
mod problems;
mod setup;
mod silence;

use leptos::prelude::*;
use logvane_model::Role;

use crate::{
    Page, browser,
    frame::use_overview,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, empty_state, link_button},
};

pub fn draw(page: Page) -> AnyView {
    let content = match page {
        Page::Pipelines => pipelines::page(),
        Page::Instance(id) => instance::page(id),
        Page::Problems => problems::page(),
        Page::Deploys => deploys::page(),
        Page::Deploy(id) => deploy::page(id),
        Page::Explore => explore::page(),
        Page::Setup => setup::page(),
        Page::Cluster(name) => cluster::page(name),
        Page::NotFound => not_found(),
    };
    (silence::notice(), content).into_any()
}

fn not_found() -> AnyView {
    let t = use_lang();
    browser::set_title(move || t.page_not_found().into());
    empty_state(Icon::Search, t.page_not_found(), t.page_not_found_detail(), way_home())
}

fn way_home() -> AnyView {
    link_button(use_navigation().href(Page::Pipelines), use_lang().back_to_pipelines())
}

/// Until the server has said who is calling, controls are offered, and it refuses what it must.
fn may_operate() -> bool {
    use_overview().value.read().as_ref().is_none_or(|it| it.caller.role == Role::Operator)
}

/// The way to a cluster's log files, which only an operator is invited to pull.
fn way_to_files(cluster: &str) -> AnyView {
    let t = use_lang();
    let label = if may_operate() { t.pull_from(cluster) } else { t.files_of(cluster) };
    link_button(use_navigation().href(Page::Cluster(cluster.into())), label)
}
