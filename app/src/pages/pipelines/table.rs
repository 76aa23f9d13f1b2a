//! Instances, grouped by pipeline.

use leptos::prelude::*;
use logvane_model::{InstanceRow, Pipeline, PipelineList};
use web_sys::{Element, MouseEvent};

use crate::{
    Address, Page,
    address::Key,
    browser, format,
    navigation::use_navigation,
    text::use_lang,
    widgets::{age, job_state},
};

const MORE_PIPELINES: usize = 30;
const MORE_INSTANCES: usize = 20;

pub fn table(list: RwSignal<Option<PipelineList>>) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let groups = move || list.get().unwrap_or_default().pipelines.into_iter().map(group).collect_view();
    let more = move || {
        let (shown, total) = list.read().as_ref().map(|list| (list.pipelines.len(), list.total))?;
        let href = navigation.href_with(Key::Pipelines, &(shown + MORE_PIPELINES).to_string());
        (total > shown)
            .then(|| view! { <a class="button more" href=href>{t.more_pipelines(total - shown)}</a> })
    };
    view! {
        <div class="card pipelines">
            <table>
                <thead>
                    <tr>
                        <th scope="col">{t.instance()}</th>
                        <th scope="col">{t.cluster()}</th>
                        <th scope="col">{t.state()}</th>
                        <th scope="col">{t.started()}</th>
                        <th scope="col" class="number">{t.line_count()}</th>
                        <th scope="col" class="number">{t.warnings()}</th>
                        <th scope="col" class="number">{t.errors()}</th>
                    </tr>
                </thead>
                {groups}
            </table>
        </div>
        {more}
    }
    .into_any()
}

fn group(pipeline: Pipeline) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let shown = pipeline.instances.len();
    let more = (pipeline.total > shown).then(|| {
        let href = navigation.href_with(Key::Instances, &(shown + MORE_INSTANCES).to_string());
        view! {
            <tr class="more-instances">
                <td colspan="7"><a href=href>{t.more_instances(pipeline.total - shown)}</a></td>
            </tr>
        }
    });
    let why_unnamed = pipeline.name.is_none().then(|| view! { <small>{t.only_in_logs_detail()}</small> });
    let problems = pipeline.name.as_ref().map(|name| {
        let href = navigation.href(Address::from(Page::Problems).with(Key::Pipeline, name));
        view! { <a class="pipeline-problems" href=href>{t.problems()}</a> }
    });
    let name = pipeline.name.unwrap_or_else(|| t.only_in_logs().into());
    view! {
        <tbody>
            <tr>
                <th scope="rowgroup" colspan="6">{name} {why_unnamed}</th>
                <td class="number">{problems}</td>
            </tr>
            {pipeline.instances.into_iter().map(row).collect_view()}
            {more}
        </tbody>
    }
    .into_any()
}

fn row(InstanceRow { instance, counts, restart_count, at_least }: InstanceRow) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let page = Page::Instance(instance.id.clone());
    let href = navigation.href(page.clone());
    // The link handles its own clicks, such as one that opens a new tab.
    let open = move |click: MouseEvent| {
        if event_target::<Element>(&click).tag_name() != "A" && !browser::has_selected_text() {
            navigation.push(page.clone().into());
        }
    };
    // A phone has no room for columns, so each count is shown with its heading there.
    let count = |heading: &'static str, number: u64, class: &'static str| {
        let text = format::or_more(format::grouped(number), at_least);
        view! { <td class="number" data-heading=heading><span class=if number == 0 { "faint" } else { class }>{text}</span></td> }
    };
    let (state, short_id) = (job_state(&instance), format::short_id(&instance.id).to_owned());
    view! {
        <tr class="instance" on:click=open>
            <td><a href=href title=instance.id>{short_id}</a></td>
            <td>{instance.cluster.unwrap_or_else(|| "–".into())}</td>
            <td>{state} {(restart_count > 0).then(|| view! { <span class="restarts">{t.restarts(restart_count)}</span> })}</td>
            <td>{age(instance.started)}</td>
            {count(t.line_count(), counts.total(), "muted")}
            {count(t.warnings(), counts.warn, "tag warning")}
            {count(t.errors(), counts.errors(), "tag error")}
        </tr>
    }
    .into_any()
}
