//! A folder for each page.

mod cluster;
mod deploy;
mod deploys;
mod explore;
mod instance;
mod pipelines;
mod problems;
mod setup;

use leptos::prelude::*;

use crate::{
    Page, browser,
    navigation::use_navigation,
    text::use_lang,
    widgets::{Icon, empty_state, link_button},
};

pub fn draw(page: Page) -> AnyView {
    match page {
        Page::Pipelines => pipelines::page(),
        Page::Instance(id) => instance::page(id),
        Page::Problems => problems::page(),
        Page::Deploys => deploys::page(),
        Page::Deploy(id) => deploy::page(id),
        Page::Explore => explore::page(),
        Page::Setup => setup::page(),
        Page::Cluster(name) => cluster::page(name),
        Page::NotFound => not_found(),
    }
}

fn not_found() -> AnyView {
    let t = use_lang();
    browser::set_title(move || t.page_not_found().into());
    empty_state(Icon::Search, t.page_not_found(), t.page_not_found_detail(), way_home())
}

fn way_home() -> AnyView {
    link_button(use_navigation().href(Page::Pipelines), use_lang().back_to_pipelines())
}
