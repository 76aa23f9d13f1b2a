//! One of Flink's log files: pulling it, the progress, and what came of it.

use leptos::prelude::*;
use logvane_model::{ErrorKind, FileOutcome, FlinkFile, Pull, PullState};
use logvane_operations as operations;

use crate::{
    Address, Page,
    address::Key,
    browser::{self, Task},
    calls, format,
    navigation::use_navigation,
    pages::may_operate,
    text::{Lang, use_lang},
    widgets::{Icon, Tone, age, banner},
};

const PROGRESS_PERIOD_MS: u32 = 300;

#[derive(Clone)]
pub struct FileName {
    pub cluster: String,
    pub process: String,
    pub file: String,
}

pub fn file_row(name: FileName, listed: Memo<FlinkFile>) -> AnyView {
    let t = use_lang();
    let pull = RwSignal::new(listed.get_untracked().pull);
    let is_running = move || pull.read().as_ref().is_some_and(|pull| pull.state == PullState::Running);
    let file = name.file.clone();
    let under_way = untrack(is_running).then(|| Task::spawn(watch(name.clone(), pull, t)));
    let task = StoredValue::new(under_way);
    let start = move |_| {
        pull.set(Some(Pull { bytes_read: 0, state: PullState::Running }));
        task.set_value(Some(Task::spawn(start(name.clone(), pull, t))));
    };
    let label = move || match pull.read().as_ref().map(|pull| &pull.state) {
        None => t.pull(),
        Some(PullState::Running) => t.pulling(),
        Some(_) => t.pull_again(),
    };
    let may_pull = Memo::new(|_| may_operate());
    let why_not = move || (!may_pull.get()).then_some(t.pull_needs_operator());
    view! {
        <li class="file">
            <span class="file-name">{file}</span>
            <span class="muted number">{move || format::bytes(listed.read().bytes)}</span>
            <span class="muted number">{move || age(listed.read().modified)}</span>
            <button type="button" class="button" disabled=move || is_running() || !may_pull.get() title=why_not on:click=start>
                {Icon::Download.view()}
                {label}
            </button>
            {move || pull.get().map(|pull| status(pull, listed.read().bytes))}
        </li>
    }
    .into_any()
}

async fn start(name: FileName, pull: RwSignal<Option<Pull>>, t: Lang) {
    let FileName { cluster, process, file } = name.clone();
    match calls::call(operations::pull(cluster, process, file), t).await {
        Ok(_) => watch(name, pull, t).await,
        Err(error) => pull.set(Some(failed(t.error(&error)))),
    }
}

async fn watch(name: FileName, pull: RwSignal<Option<Pull>>, t: Lang) {
    while pull.read_untracked().as_ref().is_some_and(|pull| pull.state == PullState::Running) {
        browser::sleep(PROGRESS_PERIOD_MS).await;
        let FileName { cluster, process, file } = name.clone();
        pull.set(match calls::call(operations::pull_progress(cluster, process, file), t).await {
            Ok(progress) => Some(progress),
            // A server that has restarted knows of no such pull.
            Err(error) if error.kind == ErrorKind::NotFound => None,
            Err(error) => Some(failed(t.error(&error))),
        });
    }
}

fn failed(problem: String) -> Pull {
    Pull { bytes_read: 0, state: PullState::Failed { problem } }
}

fn status(pull: Pull, size: u64) -> AnyView {
    let content = match pull.state {
        PullState::Running => {
            // The file may have grown since it was listed.
            let size = size.max(pull.bytes_read);
            view! {
                <p>
                    <progress max=size.max(1) value=pull.bytes_read></progress>
                    {format!("{} / {}", format::bytes(pull.bytes_read), format::bytes(size))}
                </p>
            }
            .into_any()
        }
        PullState::Done { outcome } => done(outcome),
        PullState::Failed { problem } => banner(Tone::Error, use_lang().pull_failed(), problem),
    };
    view! { <div class="pull" role="status">{content}</div> }.into_any()
}

fn done(outcome: FileOutcome) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let added = match outcome.records {
        0 => t.pull_added_nothing().into(),
        records => t.pull_added(&t.lines(records, false)),
    };
    let unparsed = (outcome.unparsed > 0).then(|| t.pull_unparsed(&t.lines(outcome.unparsed, false)));
    let link = outcome.source.map(|_| {
        let href = navigation.href(Address::from(Page::Explore).with(Key::Process, &outcome.process));
        view! { <a class="link" href=href>{t.read_in_explore()}</a> }
    });
    view! {
        <p>
            <span class="state good">{added}</span>
            {unparsed.map(|text| view! { <span>{text}</span> })}
            {link}
        </p>
        {outcome.warnings.into_iter().map(|warning| banner(Tone::Warning, "", warning)).collect_view()}
    }
    .into_any()
}
