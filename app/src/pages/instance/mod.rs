//! One instance: its graph above, and the log of whatever is selected below.

mod compare;
mod debug;
mod divider;
mod failed_deploy;
mod graph;
mod head;
mod hits;
mod notes;
mod places;
mod scope;
mod selection;
mod tab;
mod timeline;

use leptos::prelude::*;
use logvane_model::{
    Graph, Instance, InstanceCounts, InstanceView, LogFilter, ProblemFilter, ProblemList, Reason, Timeline,
};
use logvane_operations as operations;

use self::{debug::Switches, selection::Selection, tab::Tab};
use super::{problems, way_home};
use crate::{
    Page,
    address::Key,
    boot::take_preloaded,
    browser, format,
    frame::refresh_problem,
    navigation::use_navigation,
    panel::LogPanel,
    poll::{Polled, poll},
    text::use_lang,
    widgets::{Icon, empty_state, error_state, keyed, link_button, loading},
};

const VIEW_PERIOD_MS: u32 = 4000;
const COUNTS_PERIOD_MS: u32 = 2500;
const FAILURES_PERIOD_MS: u32 = 5000;

/// What the parts of the page draw from. Each memo notifies only when its own part changes.
#[derive(Clone, Copy)]
struct Shown {
    /// As the URL has it.
    id: StoredValue<String>,
    view: Memo<InstanceView>,
    graph: Memo<Graph>,
    counts: RwSignal<Option<InstanceCounts>>,
    selection: Memo<Selection>,
    tab: Memo<Tab>,
    problems: Polled<ProblemList>,
    timeline: Polled<Timeline>,
    switches: Switches,
}

pub fn page(id: String) -> AnyView {
    let t = use_lang();
    let id = StoredValue::new(id);
    let preloaded = take_preloaded(|preloaded| &mut preloaded.instance);
    let view = poll(preloaded, VIEW_PERIOD_MS, move || id.get_value(), operations::instance);
    browser::set_title(move || match view.value.read().as_ref().map(|view| &view.instance) {
        Some(Instance { pipeline: Some(name), cluster: Some(cluster), .. }) => format!("{name} · {cluster}"),
        Some(Instance { pipeline: Some(name), .. }) => name.clone(),
        _ => format::short_id(&id.read_value()).into(),
    });
    let is_loaded = Memo::new(move |_| view.value.read().is_some());
    let content = move || {
        if is_loaded.get() {
            return untrack(|| (refresh_problem(view.error), loaded(id, view.value)).into_any());
        }
        match view.error.get() {
            None => loading(),
            Some(error) if error.reason == Some(Reason::NoSuchInstance) => {
                let detail = t.no_such_instance_detail(&id.read_value());
                let deploy =
                    link_button(use_navigation().href(Page::Deploy(id.get_value())), t.open_deploy());
                empty_state(Icon::Search, t.no_such_instance(), detail, (way_home(), deploy))
            }
            Some(error) => error_state(error, way_home()),
        }
    };
    content.into_any()
}

fn loaded(id: StoredValue<String>, view: RwSignal<Option<InstanceView>>) -> AnyView {
    let navigation = use_navigation();
    let view = Memo::new(move |_| view.get().unwrap_or_default());
    let graph = Memo::new(move |_| view.read().graph.clone());
    let counts = poll(None, COUNTS_PERIOD_MS, move || id.get_value(), operations::instance_counts).value;
    let selection = Memo::new(move |_| {
        let address = navigation.address();
        Selection::resolve(&graph.read(), address.get(Key::Node), address.get(Key::NodeName))
    });
    let tab = Memo::new(move |_| Tab::of(&navigation.address()));
    let of_instance = move || ProblemFilter { instance: Some(id.get_value()), pipeline: None };
    let problems = poll(None, FAILURES_PERIOD_MS, of_instance, operations::problems);
    let timeline = poll(None, FAILURES_PERIOD_MS, move || id.get_value(), operations::timeline);
    let shown =
        Shown { id, view, graph, counts, selection, tab, problems, timeline, switches: Switches::of(id) };

    places::offer(shown);

    // A name in the URL has done its work once the node is found.
    Effect::new(move || {
        let address = navigation.address();
        if address.get(Key::NodeName).is_some() && address.page == Page::Instance(id.get_value()) {
            let node = selection.get_untracked();
            navigation
                .replace(address.with(Key::NodeName, "").with(Key::Node, node.id().unwrap_or_default()));
        }
    });
    // The build log is the graph's own panel, so moving between those two keeps it.
    let body = Memo::new(move |_| Some(tab.get()).filter(|tab| !matches!(tab, Tab::Graph | Tab::BuildLog)));
    let draw = move |body| match body {
        Some(Tab::Problems) => {
            problems::of_instance(problems, Signal::derive(move || view.get().instance.pipeline))
        }
        Some(Tab::Compare) => compare::compare(shown),
        Some(_) => timeline::timeline(shown),
        None => graph_and_log(shown),
    };
    (head::head(shown), failed_deploy::notice(shown), keyed(body, draw)).into_any()
}

fn graph_and_log(shown: Shown) -> AnyView {
    let (t, navigation) = (use_lang(), use_navigation());
    let Shown { id, graph, selection, .. } = shown;
    browser::on_shortcut("Escape", move || navigation.set(Key::Node, ""));
    places::step_with_keys(shown);

    let filter = Memo::new(move |_| LogFilter {
        instance: Some(id.get_value()),
        node: selection.read().id().map(str::to_owned),
        ..navigation.address().log_filter()
    });
    let origins = Memo::new(move |_| selection.read().origins(&graph.read()));
    let parallelism = Signal::derive(move || selection.read().parallelism(&graph.read()));
    let health = graph::watch_health(shown);
    let stopped = RwSignal::new(false);
    let hits = hits::watch(filter, stopped);
    let is_build_log = move || *selection.read() == Selection::Build;
    let marks = Memo::new(move |_| {
        shown.timeline.value.read().as_ref().map(|it| timeline::marks(it, t)).unwrap_or_default()
    });
    view! {
        <div class="split" class:log-only=is_build_log>
            <div class="graph-pane">{graph::graph(shown, health, hits)} {notes::notes(shown, health, hits)}</div>
            {divider::divider()}
            <LogPanel
                filter
                origins=origins.into()
                parallelism
                scope=scope::chip(shown)
                actions=debug::control(shown)
                notes=debug::strips(shown)
                marks=marks.into()
                stopped
                silent=move || scope::silent(shown)
            />
        </div>
    }
    .into_any()
}
