//! What was deployed differently: operators, their connections, parallelism and configuration.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use logvane_flink::{Plan, Vertex, operators_in_name};
use logvane_model::{Result, SetupChange, SetupChanges, SetupKind};

use crate::{Core, instances::Entry};

const LISTED_CHANGES: usize = 200;

type Settings = BTreeMap<String, String>;

/// Names with their values. A name can come more than once.
type Parts = Vec<(String, String)>;

impl Core {
    pub(super) fn setup_changes(self: &Arc<Self>, entries: [&Entry; 2]) -> Result<SetupChanges> {
        let (plans, settings) = (self.plans_of(entries)?, self.settings_of(entries)?);
        let mut changes = Vec::new();
        if let Some(plans) = &plans {
            changes.extend(differences(SetupKind::Operator, plans.each_ref().map(operators)));
            changes.extend(differences(SetupKind::Connection, plans.each_ref().map(connections)));
            changes.extend(parallelism_changes(plans));
        }
        if let Some(settings) = settings.clone() {
            changes.extend(differences(SetupKind::Setting, settings.map(Vec::from_iter)));
        }
        let unlisted = changes.drain(changes.len().min(LISTED_CHANGES)..).len();
        Ok(SetupChanges { changes, unlisted, has_settings: settings.is_some(), has_plans: plans.is_some() })
    }

    /// Both from Flink or both from logs, since each has keys that the other lacks.
    fn settings_of(self: &Arc<Self>, [ours, theirs]: [&Entry; 2]) -> Result<Option<[Settings; 2]>> {
        let stored = |entry: &Entry| match entry.leading_job() {
            Some(job) => job.settings(&self.store).map(|row| row.map(|row| row.settings)),
            None => Ok(None),
        };
        Ok(match stored(ours)?.zip(stored(theirs)?) {
            Some(both) => Some(both.into()),
            None => self.logged_settings(ours)?.zip(self.logged_settings(theirs)?).map(Into::into),
        })
    }

    /// Where either is known only from its log, both are cut down to what a log says.
    fn plans_of(self: &Arc<Self>, entries: [&Entry; 2]) -> Result<Option<[Plan; 2]>> {
        let stored = [self.stored_plan_of(entries[0])?, self.stored_plan_of(entries[1])?];
        if let [Some(ours), Some(theirs)] = stored {
            return Ok(Some([ours, theirs]));
        }
        let outline = |side: usize| match &stored[side] {
            Some(plan) => Ok(Some(Plan { vertices: plan.vertices.iter().map(outline_of).collect() })),
            None => self.logged_plan(entries[side]),
        };
        Ok(outline(0)?.zip(outline(1)?).map(Into::into))
    }

    /// The chains of all its jobs.
    fn stored_plan_of(&self, entry: &Entry) -> Result<Option<Plan>> {
        let mut whole = Plan::default();
        for job in &entry.seen_jobs {
            let Some(plan) = job.plan(&self.store)? else { return Ok(None) };
            whole.vertices.extend(plan.vertices);
        }
        Ok((!whole.vertices.is_empty()).then_some(whole))
    }
}

fn outline_of(Vertex { name, parallelism, .. }: &Vertex) -> Vertex {
    Vertex {
        name: name.clone(),
        parallelism: *parallelism,
        operators: operators_in_name(name),
        ..Vertex::default()
    }
}

/// Parts that are alike in both cancel out. Of the others, namesakes are paired in their order.
fn differences(kind: SetupKind, [ours, mut theirs]: [Parts; 2]) -> Vec<SetupChange> {
    let mut own = Parts::new();
    for part in ours {
        match theirs.iter().position(|other| *other == part) {
            Some(at) => drop(theirs.remove(at)),
            None => own.push(part),
        }
    }
    let mut changes = Vec::new();
    for (name, value) in own {
        let other = theirs.iter().position(|(other, _)| *other == name).map(|at| theirs.remove(at).1);
        changes.push(SetupChange { kind, name, values: [Some(value), other] });
    }
    changes.extend(theirs.into_iter().map(|(name, value)| SetupChange {
        kind,
        name,
        values: [None, Some(value)],
    }));
    if kind == SetupKind::Setting {
        changes.sort_by(|a, b| a.name.cmp(&b.name));
    }
    changes
}

fn operators(plan: &Plan) -> Parts {
    let operators = plan.vertices.iter().flat_map(|vertex| &vertex.operators);
    operators
        .map(|it| (unnumbered(&it.name), unnumbered(it.description.as_deref().unwrap_or_default())))
        .collect()
}

fn connections(plan: &Plan) -> Parts {
    let mut connections = Parts::new();
    for vertex in &plan.vertices {
        for input in &vertex.inputs {
            let Some(from) = plan.vertices.iter().find(|from| from.id == input.from) else { continue };
            let ship = input.ship.as_deref().unwrap_or_default().to_lowercase();
            connections.push((format!("{} → {}", head_of(from), head_of(vertex)), ship));
        }
    }
    connections
}

/// A chain is paired with the one that has its first operator, so that adding another hides nothing.
fn parallelism_changes([ours, theirs]: &[Plan; 2]) -> Vec<SetupChange> {
    let (mut changes, mut paired) = (Vec::new(), BTreeSet::new());
    for vertex in &ours.vertices {
        let head = head_of(vertex);
        let holds_head = |other: &Vertex| other.operators.iter().any(|it| unnumbered(&it.name) == head);
        let unpaired = || theirs.vertices.iter().enumerate().filter(|(at, _)| !paired.contains(at));
        let same_chain = unpaired().find(|(_, other)| unnumbered(&other.name) == unnumbered(&vertex.name));
        let Some((at, other)) = same_chain.or_else(|| unpaired().find(|(_, other)| holds_head(other))) else {
            continue;
        };
        paired.insert(at);
        if let Some(counts) =
            vertex.parallelism.zip(other.parallelism).filter(|(ours, theirs)| ours != theirs)
        {
            let values = <[u32; 2]>::from(counts).map(|count| Some(count.to_string()));
            changes.push(SetupChange {
                kind: SetupKind::Parallelism,
                name: unnumbered(&vertex.name),
                values,
            });
        }
    }
    changes
}

fn head_of(vertex: &Vertex) -> String {
    unnumbered(vertex.operators.first().map_or(&vertex.name, |head| &head.name))
}

/// Without the number in `Calc[4]` or `[4]:Calc(...)`, which the SQL planner gives anew each time.
fn unnumbered(text: &str) -> String {
    fn without_number(name: &str) -> &str {
        let is_number = |digits: &str| digits.parse::<u32>().is_ok();
        let before = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        let after = name.strip_prefix('[').and_then(|name| name.split_once("]:"));
        match (before, after) {
            (_, Some((digits, rest))) | (Some((rest, digits)), _) if is_number(digits) => rest,
            _ => name,
        }
    }
    let of_operator = |name: &str| Vec::from_iter(name.split(": ").map(without_number)).join(": ");
    Vec::from_iter(text.split(" -> ").map(of_operator)).join(" -> ")
}
