//! A cluster's JobManager and TaskManagers, and the log files that Flink offers for them.

mod file;

use leptos::prelude::*;
use logvane_model::FlinkProcess;
use logvane_operations as operations;

use self::file::{FileName, file_row};
use super::{may_operate, way_home};
use crate::{
    Page, browser,
    frame::{refresh_problem, use_overview},
    navigation::use_navigation,
    poll::poll,
    text::use_lang,
    widgets::{Icon, Tone, banner, cluster_health, empty_state, error_state, flink_link, loading},
};

const PERIOD_MS: u32 = 5000;

pub fn page(name: String) -> AnyView {
    let (t, navigation, overview) = (use_lang(), use_navigation(), use_overview());
    let name = StoredValue::new(name);
    browser::set_title(move || name.get_value());
    let processes = poll(None, PERIOD_MS, move || name.get_value(), operations::flink_processes);
    let cluster = move || overview.value.get()?.clusters.into_iter().find(|it| it.name == *name.read_value());
    let is_loaded = Memo::new(move |_| processes.value.read().is_some());
    let ids = move || processes.value.get().unwrap_or_default().into_iter().map(|process| process.id);
    let card = move |id: String| {
        let process = Memo::new(move |_| {
            processes.value.read().iter().flatten().find(|it| it.id == id).cloned().unwrap_or_default()
        });
        process_card(name.get_value(), process)
    };
    let is_recording = Memo::new(move |_| overview.value.read().as_ref().is_some_and(|it| it.recording));
    let content = move || {
        if is_recording.get() {
            empty_state(
                Icon::Server,
                t.recording_has_no_files(),
                t.recording_has_no_files_detail(),
                way_home(),
            )
        } else if is_loaded.get() {
            view! { {refresh_problem(processes.error)} <For each=ids key=String::clone children=card /> }
                .into_any()
        } else {
            processes.error.get().map_or_else(loading, |error| error_state(error, way_home()))
        }
    };
    let lead = move || if may_operate() { t.cluster_detail() } else { t.pull_needs_operator() };
    view! {
        <div class="page">
            <div class="page-head">
                <a class="crumb" href=navigation.href(Page::Pipelines)>{t.pipelines()}</a>
                {Icon::ChevronRight.view()}
                <h1>{name.get_value()}</h1>
                {move || cluster().map(|cluster| cluster_health(&cluster))}
                <span class="spacer"></span>
                {move || cluster().filter(|_| !is_recording.get()).map(|cluster| flink_link(cluster.url))}
            </div>
            <p class="lead" hidden=move || !is_loaded.get()>{lead}</p>
            {content}
        </div>
    }
    .into_any()
}

fn process_card(cluster: String, process: Memo<FlinkProcess>) -> AnyView {
    let t = use_lang();
    let FlinkProcess { id, flink_url, .. } = process.get_untracked();
    let is_job_manager = id == FlinkProcess::JOB_MANAGER;
    let shown_id = (!is_job_manager).then(|| view! { <code>{id.clone()}</code> });
    let names = move || process.get().files.into_iter().map(|file| file.name);
    let row = move |file: String| {
        let name = FileName { cluster: cluster.clone(), process: id.clone(), file: file.clone() };
        let listed = Memo::new(move |_| {
            process.read().files.iter().find(|it| it.name == file).cloned().unwrap_or_default()
        });
        file_row(name, listed)
    };
    let remark = move || match process.get() {
        FlinkProcess { problem: Some(problem), .. } => Some(banner(Tone::Error, t.files_unlisted(), problem)),
        process => process.files.is_empty().then(|| banner(Tone::Note, "", t.no_files())),
    };
    view! {
        <section class="card process">
            <header>
                {Icon::Server.view()}
                <h2>{if is_job_manager { t.job_manager() } else { t.task_manager() }}</h2>
                {shown_id}
                <span class="spacer"></span>
                {flink_link(flink_url)}
            </header>
            {remark}
            <ul><For each=names key=String::clone children=row /></ul>
        </section>
    }
    .into_any()
}
