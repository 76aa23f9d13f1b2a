//! How well each cluster is connected, and the one step that would give more.

mod recipe;

use std::{collections::BTreeSet, sync::Arc};

use futures::future::join_all;
use logvane_model::{Cluster, ClusterCheck, JarCheck, NextStep, Result, Time};
use logvane_parse::JAR_LAYOUT;

use crate::{Caller, Core, Right, Service, debug::Agent, instances::Entry};

/// Running instances whose lines stand for a cluster's.
const SAMPLED_INSTANCES: usize = 10;
/// Zones are a quarter of an hour apart or more, and no line arrives that long before it is logged.
const EARLY_MILLIS: i64 = 14 * 60_000;
const HOUR_MILLIS: i64 = 3_600_000;

impl Service {
    /// Every watched cluster, then those that only a jar has named.
    pub async fn checkup(&self, caller: &Caller) -> Result<Vec<ClusterCheck>> {
        caller.require(Right::Read)?;
        let count_task_managers = async |cluster: Cluster| {
            let client = self.0.clusters.client(&cluster.name).ok().filter(|_| cluster.problem.is_none());
            let count = async { Some(client?.task_managers().await.ok()?.len()) }.await;
            ClusterCheck {
                name: cluster.name.clone(),
                rest: Some(cluster),
                task_managers: count,
                ..ClusterCheck::default()
            }
        };
        let mut checks = join_all(self.0.clusters.list().into_iter().map(&count_task_managers)).await;
        self.blocking(move |core| {
            let agents = core.agents()?;
            let mut unwatched = BTreeSet::from_iter(agents.iter().map(|agent| agent.poll.cluster.clone()));
            unwatched.retain(|name| checks.iter().all(|check| check.name != *name));
            checks.extend(unwatched.into_iter().map(|name| ClusterCheck { name, ..ClusterCheck::default() }));
            checks.into_iter().map(|check| core.complete_check(check, &agents)).collect()
        })
        .await
    }
}

impl Core {
    fn complete_check(self: &Arc<Self>, mut check: ClusterCheck, agents: &[Agent]) -> Result<ClusterCheck> {
        let index = self.index()?;
        let is_current = |entry: &&Arc<Entry>| match entry.leading_job() {
            Some(job) => {
                job.cluster == check.name && !job.state.is_final() && self.clusters.job_page(job).is_some()
            }
            None => check.rest.is_none() && entry.cluster.as_ref() == Some(&check.name),
        };
        let mut running: Vec<_> = index.entries().filter(is_current).collect();
        running.sort_by_key(|entry| std::cmp::Reverse(entry.started));

        let (mut layouts, mut newest) = (BTreeSet::new(), None);
        for (owner, _) in running.iter().take(SAMPLED_INSTANCES).flat_map(|entry| &entry.owners) {
            let directory = self.store.directory(owner)?;
            if directory.delivered {
                newest = newest.max(self.store.last_arrival(&directory)?);
                layouts.extend(directory.is_in_flume_table().then(|| "keyed".into()));
                layouts.extend(directory.layouts);
            }
        }
        check.last_line = newest.map(|arrival| arrival.logged);
        check.delay_ms = newest.and_then(|arrival| Some(arrival.stored?.millis() - arrival.logged.millis()));
        check.layouts = layouts.into_iter().collect();

        let (own, others): (Vec<_>, Vec<_>) =
            agents.iter().map(|agent| &agent.poll).partition(|poll| poll.cluster == check.name);
        let jar = |poll: &&logvane_model::Poll| JarCheck {
            process: poll.process.clone(),
            role: poll.role.clone(),
            version: poll.jar.clone(),
            problem: poll.problem.clone(),
            dropped: poll.dropped,
        };
        check.jars = own.iter().filter(|poll| poll.role != "client").map(jar).collect();
        let runs_our_job = |job: &String| running.iter().any(|entry| entry.jobs.contains(job));
        let misnamed = others.iter().find(|poll| {
            check.jars.is_empty() && !poll.cluster.is_empty() && poll.jobs.iter().any(runs_our_job)
        });
        check.next = match misnamed.filter(|poll| self.clusters.client(&poll.cluster).is_err()) {
            Some(poll) => NextStep::MatchName { jar_name: poll.cluster.clone() },
            None => next_step(&check, !running.is_empty()),
        };
        Ok(check)
    }
}

fn next_step(check: &ClusterCheck, has_jobs: bool) -> NextStep {
    let has_layout = |name: &str| check.layouts.iter().any(|layout| layout == name);
    let with_jar = check.jars.iter().filter(|jar| jar.role == "taskmanager").count();
    let dropped = check.jars.iter().map(|jar| jar.dropped).sum();
    // A backlog is late by any amount, but a wrong zone by whole hours, give or take a little.
    let is_off_by_zone = |delay: i64| {
        delay < -EARLY_MILLIS || (delay > HOUR_MILLIS - 1000 && (delay + 1000) % HOUR_MILLIS < 15_000)
    };
    let is_ahead = check.last_line.is_some_and(|time| time > Time::now().plus_millis(EARLY_MILLIS));
    match &check.rest {
        None => NextStep::Watch,
        Some(Cluster { problem: Some(_), .. }) => NextStep::ReachRest,
        _ if !has_jobs => NextStep::RunJob,
        _ if check.layouts.is_empty() && check.jars.is_empty() => NextStep::SendLogs,
        _ if check.layouts.is_empty() => NextStep::AddAppender,
        _ if !has_layout(JAR_LAYOUT) && (is_ahead || check.delay_ms.is_some_and(is_off_by_zone)) => {
            NextStep::SetTimezone
        }
        _ if check.jars.is_empty() && check.layouts == ["keyed"] => NextStep::AddJarForSwitch,
        _ if check.jars.is_empty() => NextStep::AddJar,
        _ if check.task_managers.is_some_and(|all| with_jar < all) => {
            NextStep::JarEverywhere { with_jar, all: check.task_managers.unwrap_or_default() }
        }
        _ if check.jars.iter().any(|jar| jar.problem.is_some()) => NextStep::UpgradeJar,
        _ if dropped > 0 => NextStep::LookIntoDrops { dropped },
        _ => NextStep::Nothing,
    }
}
