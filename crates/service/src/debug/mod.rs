//! The debug switch. Switches live in the catalog, so they outlast restarts and work from any server.

mod aim;
mod audience;
mod board;
mod targets;

use logvane_model::{
    Error, Level, Obstacle, Result, Switch, SwitchChange, SwitchRequest, SwitchRule, SwitchTarget, Time,
    limits,
};
use logvane_store::{Fact, FactKey};
use serde::{Deserialize, Serialize};

pub(crate) use board::{Agent, Switchboard};

use self::audience::Audience;
use crate::{
    Caller, Core, Right, Service, check_name, digest,
    instances::{Entry, Index, Placement, Target},
};

const DEFAULT_MILLIS: i64 = 10 * 60_000;
const DEFAULT_RATE: u32 = 1000;

/// The latest turn of one switch. Off is a value too.
#[derive(Clone, Serialize, Deserialize)]
struct StoredSwitch {
    change: SwitchChange,
    rule: Option<SwitchRule>,
    #[serde(flatten)]
    audience: Audience,
}

impl Fact for StoredSwitch {
    const KIND: &'static str = "switch";

    fn key(&self) -> FactKey {
        FactKey::of(&self.change.instance).and(&self.change.node)
    }
}

impl StoredSwitch {
    /// Its rule with the time that is left, if it is on.
    fn rule_at(&self, now: Time) -> Option<SwitchRule> {
        let remaining_ms = self.change.until?.millis() - now.millis();
        self.rule.clone().filter(|_| remaining_ms > 0).map(|rule| SwitchRule { remaining_ms, ..rule })
    }

    /// An instance's id changes when its job is linked to a run.
    fn belongs_to(&self, entry: &Entry, index: &Index) -> bool {
        index.find(&self.change.instance).is_some_and(|found| found.id == entry.id)
    }
}

#[derive(Serialize, Deserialize)]
struct RecordedChange(SwitchChange);

impl Fact for RecordedChange {
    const KIND: &'static str = "switched";

    fn key(&self) -> FactKey {
        FactKey::of(&self.0.instance).number(self.0.time.millis() as u64).and(&self.0.node)
    }
}

impl Service {
    /// Replaces any switch that is on at the same place.
    pub async fn switch_on(&self, caller: &Caller, request: SwitchRequest) -> Result<Switch> {
        caller.require(Right::Operate)?;
        let (level, millis) = checked(&request)?;
        let by = caller.name.to_string();
        self.blocking(move |core| {
            let (index, entry) = core.find_instance(&request.instance)?;
            let placement = Placement::load(&core.store, entry.clone())?;
            let target =
                request.node.as_deref().map_or(Ok(Target::Instance), |node| placement.target(node))?;
            core.check_aim(&placement, &target, &request)?;
            let (time, node, agents) = (Time::now(), target.id().cloned(), core.agents()?);
            let rule = SwitchRule {
                id: digest(&[
                    &entry.id,
                    node.as_deref().unwrap_or_default(),
                    &rand::random::<u64>().to_string(),
                ]),
                level,
                remaining_ms: millis,
                rate: request.rate.unwrap_or(DEFAULT_RATE),
                flink: request.flink,
                subtask: request.subtask,
                logger: request.logger,
                targets: targets::targets_of(&placement, &target)?,
            };
            let name = node.as_ref().and_then(|id| placement.name_of(id));
            let until = Some(time.plus_millis(millis));
            let change =
                SwitchChange { time, by, instance: entry.id.clone(), node, name, level: Some(level), until };
            let switch = StoredSwitch { change, rule: Some(rule), audience: Audience::of(&entry, &agents) };

            let is_replaced = |old: &StoredSwitch| {
                old.belongs_to(&entry, &index)
                    && old.change.node == switch.change.node
                    && old.change.instance != entry.id
            };
            core.turn_off(&switch.change.by, is_replaced)?;
            core.store_switch(&switch)?;
            core.describe_switch(&switch, &index, &agents)?
                .ok_or(Error::invalid("`for` is too short; give at least a second"))
        })
        .await
    }

    /// With no node, turns off every switch of the instance. Returns the changes.
    pub async fn switch_off(
        &self,
        caller: &Caller,
        instance: &str,
        node: Option<&str>,
    ) -> Result<Vec<SwitchChange>> {
        caller.require(Right::Operate)?;
        let (by, instance, node) = (caller.name.to_string(), instance.to_owned(), node.map(str::to_owned));
        self.blocking(move |core| {
            let (index, entry) = core.find_instance(&instance)?;
            let placement = Placement::load(&core.store, entry.clone())?;
            let target = node.map(|node| placement.target(&node)).transpose()?;
            core.turn_off(&by, |switch| {
                switch.belongs_to(&entry, &index)
                    && target.as_ref().is_none_or(|target| target.id() == switch.change.node.as_ref())
            })
        })
        .await
    }

    /// The switches that are on, oldest first.
    pub async fn switches(&self, caller: &Caller, instance: Option<&str>) -> Result<Vec<Switch>> {
        caller.require(Right::ReadSwitches)?;
        let instance = instance.map(str::to_owned);
        self.blocking(move |core| {
            let entry = instance.map(|id| core.find_instance(&id)).transpose()?.map(|(_, entry)| entry);
            let (index, mut stored) = (core.index()?, core.switches_on()?);
            stored.retain(|switch| entry.as_ref().is_none_or(|entry| switch.belongs_to(entry, &index)));
            let agents = if stored.is_empty() { Vec::new() } else { core.agents()? };
            stored
                .iter()
                .filter_map(|switch| core.describe_switch(switch, &index, &agents).transpose())
                .collect()
        })
        .await
    }
}

impl Core {
    /// Who turned the instance's switches and when, newest first.
    pub(crate) fn switch_changes(&self, entry: &Entry) -> Result<Vec<SwitchChange>> {
        let mut changes = Vec::new();
        for id in ids_of(entry) {
            changes.extend(
                self.store.catalog().list(&FactKey::of(id))?.into_iter().map(|RecordedChange(change)| change),
            );
        }
        changes.sort_by_key(|change| std::cmp::Reverse(change.time));
        Ok(changes)
    }

    pub(crate) fn forget_switches(&self, entry: &Entry) -> Result<()> {
        for id in ids_of(entry) {
            self.store.catalog().remove::<StoredSwitch>(&FactKey::of(id), |_| true)?;
            self.store.catalog().remove::<RecordedChange>(&FactKey::of(id), |_| true)?;
        }
        self.reload_switches()
    }

    fn switches_on(&self) -> Result<Vec<StoredSwitch>> {
        let mut switches: Vec<StoredSwitch> = self.store.catalog().list(&FactKey::ALL)?;
        switches.retain(|switch| switch.rule_at(Time::now()).is_some());
        switches.sort_by_key(|switch| switch.change.time);
        Ok(switches)
    }

    fn turn_off(&self, by: &str, is_meant: impl Fn(&StoredSwitch) -> bool) -> Result<Vec<SwitchChange>> {
        let turn_off = |switch: StoredSwitch| {
            let change =
                SwitchChange { time: Time::now(), by: by.into(), level: None, until: None, ..switch.change };
            self.store_switch(&StoredSwitch {
                change: change.clone(),
                rule: None,
                audience: Audience::default(),
            })
            .map(|()| change)
        };
        self.switches_on()?.into_iter().filter(is_meant).map(turn_off).collect()
    }

    fn store_switch(&self, switch: &StoredSwitch) -> Result<()> {
        self.store.catalog().put(&RecordedChange(switch.change.clone()))?;
        self.store.catalog().put(switch)?;
        self.reload_switches()
    }

    fn describe_switch(
        &self,
        switch: &StoredSwitch,
        index: &Index,
        agents: &[Agent],
    ) -> Result<Option<Switch>> {
        let SwitchChange { time, by, node, name, until, instance, .. } = switch.change.clone();
        let (Some(rule), Some(until), Some(entry)) =
            (switch.rule_at(Time::now()), until, index.find(&instance))
        else {
            return Ok(None);
        };
        let runs_it = |agent: &&Agent| {
            agent.poll.jobs.iter().any(|job| entry.jobs.contains(job))
                && switch.audience.includes(&agent.poll)
        };
        let (applying, waiting): (Vec<_>, Vec<_>) =
            agents.iter().filter(runs_it).partition(|agent| agent.poll.applied.contains(&rule.id));
        let is_for_operator =
            rule.targets.iter().any(|target| matches!(target, SwitchTarget::Job { operator: Some(_), .. }));
        let fallen_back =
            applying.iter().find_map(|agent| Some((agent.poll.process.clone(), agent.poll.problem.clone()?)));
        let cluster_has_jar = agents.iter().any(|agent| Some(&agent.poll.cluster) == entry.cluster.as_ref());
        let obstacle = match (applying.len(), waiting.len()) {
            _ if aim::has_ended(entry) => Some(Obstacle::Ended),
            (0, 0) if cluster_has_jar => Some(Obstacle::NotRunning),
            (0, 0) => Some(Obstacle::NoJar),
            (_, 0) => fallen_back
                .filter(|_| is_for_operator)
                .map(|(process, problem)| Obstacle::ChainsOnly { process, problem }),
            _ => Some(Obstacle::Waiting {
                processes: waiting.iter().map(|agent| agent.poll.process.clone()).collect(),
            }),
        };
        let obstacle = match obstacle {
            None => self.doubt(entry, node.as_deref(), &rule)?,
            some => some,
        };
        let (applied, needed) = (applying.len(), applying.len() + waiting.len());
        Ok(Some(Switch {
            instance: entry.id.clone(),
            node,
            name,
            by,
            since: time,
            until,
            rule,
            applied,
            needed,
            obstacle,
        }))
    }
}

/// Every id that the instance may have had.
fn ids_of(entry: &Entry) -> std::collections::BTreeSet<&String> {
    entry.other_ids.iter().chain([&entry.id]).collect()
}

fn checked(request: &SwitchRequest) -> Result<(Level, i64)> {
    let level = request
        .level
        .as_deref()
        .map_or(Some(Level::Debug), Level::from_name)
        .filter(|level| *level <= Level::Debug);
    let millis = request.duration.as_deref().map_or(Ok(DEFAULT_MILLIS), Time::span_from_user)?;
    if !(1000..=limits::SWITCH_MILLIS).contains(&millis) {
        return Err(Error::invalid(
            "a switch stays on for a second to a day; write `for` as 90s, 10m or 24h",
        ));
    }
    if request.rate == Some(0) {
        return Err(Error::invalid("a rate of 0 would let no line through; give the most lines a second"));
    }
    request.logger.iter().try_for_each(|prefix| check_name("logger", prefix))?;
    Ok((level.ok_or(Error::invalid("a switch's level is debug or trace"))?, millis))
}
