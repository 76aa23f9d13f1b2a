//! Every attempt to deploy, newest first, with the cause of each that failed.

use leptos::prelude::*;
use logvane_model::{Deploy, DeployList, limits};
use logvane_operations as operations;
use web_sys::{Element, MouseEvent};

use crate::{
    Page,
    address::Key,
    boot::take_preloaded,
    browser, format,
    frame::refresh_problem,
    navigation::use_navigation,
    poll::poll,
    text::use_lang,
    widgets::{Icon, age, command, empty_state, find_box, link_button, loading, outcome},
};

const PERIOD_MS: u32 = 3000;
const MORE: usize = 50;

pub fn page() -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    browser::set_title(move || t.deploys().into());
    let preloaded = take_preloaded(|preloaded| &mut preloaded.deploys);
    let list = poll(preloaded, PERIOD_MS, move || navigation.address().deploy_filter(), operations::deploys);
    let find = navigation.value(Key::Find);
    let is_empty = Memo::new(move |_| list.value.read().as_ref().map(|list| list.total == 0));
    let content = move || match is_empty.get() {
        None => list.error.read().is_none().then(loading).into_any(),
        Some(false) => table(list.value),
        Some(true) => match find.get() {
            Some(text) => {
                let clear = link_button(navigation.href(Page::Deploys), t.clear());
                empty_state(Icon::Search, t.nothing_found(&text), t.nothing_found_detail(), clear)
            }
            None if list.is_current.get() => {
                let example = command("logvane deploy -- flink run job.jar".into());
                empty_state(Icon::Clock, t.no_deploys(), t.no_deploys_detail(), example)
            }
            None => loading(),
        },
    };
    view! {
        {refresh_problem(list.error)}
        <div class="page">
            <div class="page-head"><h1>{t.deploys()}</h1> {find_box()}</div>
            {content}
        </div>
    }
    .into_any()
}

fn table(list: RwSignal<Option<DeployList>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let more = move || {
        let (shown, total) = list.read().as_ref().map(|list| (list.deploys.len(), list.total))?;
        let href = navigation.href_with(Key::Limit, &(shown + MORE).min(limits::LISTED_DEPLOYS).to_string());
        (shown < total.min(limits::LISTED_DEPLOYS))
            .then(|| view! { <a class="button more" href=href>{t.more_deploys(total - shown)}</a> })
    };
    let columns = [t.deploy(), t.pipeline(), t.cluster(), t.outcome_heading(), t.root_cause(), t.started()];
    view! {
        <div class="card pipelines deploys">
            <table>
                <thead><tr>{Vec::from(columns.map(|name| view! { <th scope="col">{name}</th> }))}</tr></thead>
                <tbody>{move || list.get().unwrap_or_default().deploys.into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
        {more}
    }
    .into_any()
}

fn row(deploy: Deploy) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let page = Page::Deploy(deploy.id.clone());
    let href = navigation.href(page.clone());
    // The link handles its own clicks, such as one that opens a new tab.
    let open = move |click: MouseEvent| {
        if event_target::<Element>(&click).tag_name() != "A" && !browser::has_selected_text() {
            navigation.push(page.clone().into());
        }
    };
    let cause = deploy.failure.map(|failure| failure.headline);
    let cause = cause.or_else(|| deploy.cause_is_missing.then(|| t.cause_missing().into()));
    let short_id = format::short_id(&deploy.id).to_owned();
    let name = |name: Option<String>| {
        let is_absent = name.is_none();
        view! { <td class:absent=is_absent>{name.unwrap_or_else(|| "–".into())}</td> }
    };
    view! {
        <tr class="instance" on:click=open>
            <td><a href=href title=deploy.id>{short_id}</a></td>
            {name(deploy.pipeline)}
            {name(deploy.cluster)}
            <td>{outcome(deploy.outcome)}</td>
            <td class:faint=deploy.cause_is_missing title=cause.clone()>{cause.clone()}</td>
            <td>{age(deploy.started)}</td>
        </tr>
    }
    .into_any()
}
