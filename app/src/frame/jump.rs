//! Ctrl+K: go to a node, an instance or a page by typing part of its name.

use leptos::{ev, html, prelude::*};
use logvane_model::{Instance, PipelineFilter, PipelineList};
use logvane_operations as operations;

use crate::{
    Address, Page,
    address::Key,
    browser, format,
    navigation::use_navigation,
    poll::poll_while,
    text::use_lang,
    widgets::{Choice, Choices, Icon, dialog},
};

const LISTED_FROM_PAGE: usize = 30;
const LISTED_PIPELINES: usize = 8;
const LISTED_INSTANCES: usize = 5;
/// Of each pipeline, on the page that has those which are left out here.
const INSTANCES_ON_PAGE: usize = 25;
const PERIOD_MS: u32 = 10_000;

#[derive(Clone, Copy)]
pub struct Jump {
    is_open: RwSignal<bool>,
    /// What the present page adds. Each value is a link.
    from_page: RwSignal<Option<Signal<Vec<Choice>>>>,
}

pub fn use_jump() -> Jump {
    expect_context()
}

impl Jump {
    pub(super) fn provide() -> Self {
        let jump = Self { is_open: RwSignal::new(false), from_page: RwSignal::new(None) };
        provide_context(jump);
        browser::on_window(ev::keydown, move |key| {
            if key.key() == "k" && (key.ctrl_key() || key.meta_key()) {
                key.prevent_default();
                jump.is_open.update(|is_open| *is_open = !*is_open);
            }
        });
        jump
    }

    pub fn open(self) {
        self.is_open.set(true);
    }

    /// They are offered for as long as the signal lives.
    pub fn offer(self, choices: Signal<Vec<Choice>>) {
        self.from_page.set(Some(choices));
    }

    pub(super) fn view(self) -> AnyView {
        dialog("jump", use_lang().jump(), self.is_open, ViewFn::from(move || self.content()))
    }

    fn content(self) -> AnyView {
        let (t, navigation) = (use_lang(), use_navigation());
        let typed = RwSignal::new(String::new());
        let filter = move || {
            let filter = PipelineFilter {
                find: Some(typed.get()),
                pipelines: Some(LISTED_PIPELINES),
                instances: Some(LISTED_INSTANCES),
            };
            (!navigation.is_embedded).then_some(filter)
        };
        let pipelines = poll_while(None, PERIOD_MS, filter, operations::pipelines).value;
        let offered = Memo::new(move |_| {
            let wanted = typed.read().trim().to_lowercase();
            let mut choices = self.from_page.get().and_then(|choices| choices.try_get()).unwrap_or_default();
            choices.retain(|choice| mentions(&[&choice.label], &wanted));
            // With `map 1` typed, `map 1` must come before `map 10`.
            if let Some(exact) = choices.iter().position(|choice| choice.label.to_lowercase() == wanted) {
                choices[..=exact].rotate_right(1);
            }
            if choices.len() > LISTED_FROM_PAGE {
                let table = navigation.address().with(Key::Tab, "").with(Key::Graph, "table");
                let label = t.more_nodes(choices.len() - LISTED_FROM_PAGE);
                choices.truncate(LISTED_FROM_PAGE);
                choices.push(Choice { label, detail: String::new(), value: navigation.href(table) });
            }
            if !navigation.is_embedded {
                choices.extend(instances(&pipelines.read(), &wanted));
                choices.extend(pages().into_iter().filter(|page| mentions(&[&page.label], &wanted)));
            }
            choices
        });
        let go = Callback::new(move |href: String| {
            self.is_open.set(false);
            navigation.push(Address::parse(&navigation.base(), &href));
        });
        let choices = Choices::new("jump-choices", offered, true, go);
        let input = NodeRef::<html::Input>::new();
        Effect::new(move || _ = input.get().map(|input| input.focus()));
        view! {
            <label class="field">
                {Icon::Search.view()}
                <input
                    role="combobox"
                    aria-label=t.jump()
                    aria-controls=choices.id
                    aria-expanded=move || (!offered.read().is_empty()).to_string()
                    aria-activedescendant=move || choices.active_id()
                    placeholder=t.jump_placeholder()
                    autocomplete="off"
                    spellcheck="false"
                    node_ref=input
                    on:input=move |event| typed.set(event_target_value(&event))
                    on:keydown=move |key| choices.on_key(&key)
                />
            </label>
            {choices.view(t.jump())}
            <p class="faint" hidden=move || !offered.read().is_empty()>{move || t.nothing_found(&typed.read())}</p>
        }
        .into_any()
    }
}

/// Whether each word of `wanted`, which is in lower case, is in one of the names.
fn mentions(names: &[&String], wanted: &str) -> bool {
    wanted.split_whitespace().all(|word| names.iter().any(|name| name.to_lowercase().contains(word)))
}

/// With a way to those that are left out. The list may still answer what was typed a moment ago, so
/// it is narrowed here too.
fn instances(list: &Option<PipelineList>, wanted: &str) -> Vec<Choice> {
    let (t, navigation) = (use_lang(), use_navigation());
    let Some(list) = list else { return Vec::new() };
    let more = |label: String, detail: &str, find: &str| {
        let to = Address::from(Page::Pipelines)
            .with(Key::Find, find)
            .with(Key::Instances, &INSTANCES_ON_PAGE.to_string());
        Choice { label, detail: detail.into(), value: navigation.href(to) }
    };
    let mut choices = Vec::new();
    for pipeline in &list.pipelines {
        let before = choices.len();
        choices.extend(pipeline.instances.iter().filter_map(|row| instance(&row.instance, wanted)));
        let left_out = pipeline.total.saturating_sub(pipeline.instances.len());
        if left_out > 0 && choices.len() > before {
            let name = pipeline.name.as_deref().unwrap_or_default();
            let find =
                if name.to_lowercase().contains(wanted) { name.into() } else { format!("{name} {wanted}") };
            choices.push(more(t.more_instances(left_out), name, find.trim()));
        }
    }
    if list.total > list.pipelines.len() && !choices.is_empty() {
        choices.push(more(t.more_pipelines(list.total - list.pipelines.len()), "", wanted));
    }
    choices
}

fn instance(Instance { id, pipeline, cluster, jobs, state, .. }: &Instance, wanted: &str) -> Option<Choice> {
    let (t, navigation) = (use_lang(), use_navigation());
    let names: Vec<_> = [id].into_iter().chain(pipeline).chain(cluster).chain(jobs).collect();
    let detail = [cluster.as_deref(), Some(format::short_id(id)), state.map(|state| t.job_state(state))];
    mentions(&names, wanted).then(|| Choice {
        label: pipeline.clone().unwrap_or_else(|| id.clone()),
        detail: detail.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        value: navigation.href(Page::Instance(id.clone())),
    })
}

fn pages() -> [Choice; 4] {
    let (t, navigation) = (use_lang(), use_navigation());
    [
        (Page::Pipelines, t.pipelines()),
        (Page::Deploys, t.deploys()),
        (Page::Explore, t.explore()),
        (Page::Setup, t.setup()),
    ]
    .map(|(page, name)| Choice {
        label: name.into(),
        detail: t.page().into(),
        value: navigation.href(page),
    })
}
