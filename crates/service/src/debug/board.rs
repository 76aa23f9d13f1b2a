//! Where processes with the jar ask for the switches, and say what they have applied.

use std::{collections::HashMap, time::Duration};

use logvane_model::{Error, Obstacle, Poll, PollReply, Reason, Result, Time};
use logvane_store::{Fact, FactKey};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::StoredSwitch;
use crate::{Caller, Core, Right, Service, check_name, digest, kept::Kept};

const HOLD: Duration = Duration::from_secs(10);
/// How often a shared store is asked for switches turned through other servers.
const RELOAD_EVERY: Duration = Duration::from_millis(300);
/// An unchanged report is stored again this often, to show that its process lives.
const RENEW_MILLIS: i64 = 9000;
/// Two polls and a little more.
const ALIVE_MILLIS: i64 = 25_000;
const PRUNE_MILLIS: i64 = 3_600_000;

/// A process's latest report.
#[derive(Clone, Serialize, Deserialize)]
pub struct Agent {
    pub poll: Poll,
    seen: Time,
}

impl Fact for Agent {
    const KIND: &'static str = "agent";

    fn key(&self) -> FactKey {
        FactKey::of(&self.poll.cluster).and(&self.poll.process)
    }
}

#[derive(Default)]
pub struct Switchboard {
    switches: watch::Sender<Vec<StoredSwitch>>,
    /// Held from reading the switches until they are announced, so that an old list never wins.
    reloading: Mutex<()>,
    /// What this server last stored of each process, by cluster and name.
    reports: Mutex<HashMap<(String, String), Agent>>,
    /// By the id of a switch's rule.
    pub(super) doubts: Kept<String, Option<Obstacle>>,
}

impl Service {
    /// Answers at once if the caller's version is old, and otherwise on the next change or in 10 seconds.
    pub async fn poll_switches(&self, caller: &Caller, mut poll: Poll) -> Result<PollReply> {
        caller.require(Right::Send)?;
        check_name("process", &poll.process)?;
        let version = std::mem::take(&mut poll.version);
        if !poll.cluster.is_empty() {
            check_name("cluster", &poll.cluster)?;
        }
        let report = poll.clone();
        // Switches in memory still work while the store is down.
        if let Err(error) = self.blocking(move |core| core.note_report(report)).await {
            tracing::debug!("cannot store a jar's report: {error}");
        }
        let mut switches = self.0.switchboard.switches.subscribe();
        let changed = switches.wait_for(|switches| reply_for(switches, &poll).version != version);
        let held = tokio::time::timeout(HOLD, async { drop(changed.await) });
        // An answer at once would have the caller ask again at once.
        let stopping = Error::unavailable("the server is stopping; ask again").because(Reason::Stopping);
        self.0.stopping.run_until_cancelled(held).await.ok_or(stopping)?.ok();
        Ok(reply_for(&switches.borrow(), &poll))
    }

    pub(crate) async fn follow_switches(&self) -> Result<()> {
        self.blocking(|core| core.reload_switches()).await?;
        self.repeat(RELOAD_EVERY, |service| async move {
            let may_change =
                service.0.store.is_shared() || !service.0.switchboard.switches.borrow().is_empty();
            if may_change { service.blocking(|core| core.reload_switches()).await } else { Ok(()) }
        });
        Ok(())
    }
}

impl Core {
    /// The processes with the jar that are alive, by name.
    pub(crate) fn agents(&self) -> Result<Vec<Agent>> {
        let mut agents: Vec<Agent> = self.store.catalog().list(&FactKey::ALL)?;
        agents.retain(|agent| agent.seen > Time::now().plus_millis(-ALIVE_MILLIS));
        agents.sort_by(|a, b| a.poll.process.cmp(&b.poll.process));
        Ok(agents)
    }

    /// Removes reports and switches that ended long ago, since every reload reads them all.
    pub(crate) fn prune_switchboard(&self) -> Result<()> {
        let (catalog, long_ago) = (self.store.catalog(), Time::now().plus_millis(-PRUNE_MILLIS));
        self.switchboard.reports.lock().retain(|_, agent| agent.seen > long_ago);
        catalog.remove(&FactKey::ALL, |agent: &Agent| agent.seen < long_ago)?;
        catalog.remove(&FactKey::ALL, |StoredSwitch { change, .. }| {
            change.until.unwrap_or(change.time) < long_ago
        })?;
        Ok(())
    }

    pub(super) fn reload_switches(&self) -> Result<()> {
        let _alone = self.switchboard.reloading.lock();
        let mut switches = self.switches_on()?;
        if !switches.is_empty() {
            // A jar knows jobs only by id, and would apply the switch to the next deployment.
            let index = self.recent_index()?;
            switches.retain(|switch| index.find(&switch.change.instance).is_none_or(|it| !it.is_replaced()));
        }
        self.switchboard.switches.send_if_modified(|known| {
            let changed =
                !known.iter().map(|switch| &switch.rule).eq(switches.iter().map(|switch| &switch.rule));
            *known = switches;
            changed
        });
        Ok(())
    }

    fn note_report(&self, poll: Poll) -> Result<()> {
        let (name, agent) = ((poll.cluster.clone(), poll.process.clone()), Agent { poll, seen: Time::now() });
        let is_current =
            |last: &Agent| last.poll == agent.poll && last.seen > agent.seen.plus_millis(-RENEW_MILLIS);
        if !self.switchboard.reports.lock().get(&name).is_some_and(is_current) {
            self.store.catalog().put(&agent)?;
            self.switchboard.reports.lock().insert(name, agent);
        }
        Ok(())
    }
}

fn reply_for(switches: &[StoredSwitch], poll: &Poll) -> PollReply {
    let now = Time::now();
    let rules: Vec<_> = switches
        .iter()
        .filter(|switch| switch.audience.includes(poll))
        .filter_map(|switch| switch.rule_at(now))
        .collect();
    PollReply { version: digest(&Vec::from_iter(rules.iter().map(|rule| rule.id.as_str()))), switches: rules }
}
