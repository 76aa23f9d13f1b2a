//! An outage's card: what failed first and why, and what had been logged just before.

use std::{ops::Range, sync::Arc};

use logvane_model::{LogFilter, Order, Record, Restart, Result, Time, query};
use logvane_parse::{Blame, failure_in};
use logvane_store::{Matcher, Search, Store};

use super::{Story, ToldJob, fold::Outage, trace_of};
use crate::{
    Core,
    instances::{Placement, Target},
    problems::problem_id,
};

const LINES_BEFORE: usize = 8;
const OTHER_CAUSES: usize = 5;
/// The job's own lines, and failing those the lines of the connectors and state backends that it uses.
const SPEAKERS: [&str; 2] = ["-logger:org.apache.flink.*", "-logger:org.apache.flink.runtime.*"];

/// Outages that have this in common share a card.
#[derive(PartialEq, Eq)]
pub enum Cause {
    Problem(u64),
    TaskManager(String),
    JobManager,
}

impl ToldJob {
    pub fn kind_of(&self, outage: &Outage) -> Cause {
        let Some(cause) = self.cause_of(outage).filter(|_| !outage.is_failover) else {
            return Cause::JobManager;
        };
        let failures = || outage.failures.iter().map(|at| &self.story.failures[*at].report);
        let own = || {
            let mut stranded = failures().filter(|report| report.blame == Blame::ItsTaskManager);
            stranded.find_map(|report| report.task.as_ref()?.task_manager.clone())
        };
        let lost = match &cause.report.blame {
            Blame::JobManager => return Cause::JobManager,
            Blame::Itself | Blame::NoSlots => None,
            // Older Flink names only an address at first.
            Blame::TaskManager(name) if name.contains('/') => {
                outage.lost_task_manager.clone().or_else(own).or(Some(name.clone()))
            }
            Blame::TaskManager(id) => Some(id.clone()),
            Blame::ItsTaskManager => own().or(outage.lost_task_manager.clone()),
        };
        lost.map_or(Cause::Problem(cause.report.signature), Cause::TaskManager)
    }

    pub fn card(&self, outage: &Outage, story: &Story, store: &Store) -> Result<Restart> {
        let (kind, cause) = (self.kind_of(outage), self.cause_of(outage));
        let mut card = Restart {
            time: outage.time,
            lost_job_manager: kind == Cause::JobManager,
            checkpoint: outage
                .checkpoint
                .into_iter()
                .chain(cause.and_then(|it| it.report.checkpoint))
                .max_by_key(|it| it.id),
            restored: outage.restored,
            tries: self.restarts_in(outage),
            recovery_ms: outage.recovered.map(|time| time.millis() - outage.time.millis()),
            is_final: outage.ended_job,
            followers: outage.followers.max(cause.map_or(0, |cause| cause.report.concurrent)),
            ..Restart::default()
        };
        if let Cause::TaskManager(id) = kind {
            card.lost_task_manager = Some(id);
        }
        let (Some(at), Some(cause)) = (outage.cause, cause) else { return Ok(card) };
        (card.failure, card.problem) =
            (failure_in(&trace_of(store, cause)?), problem_id(cause.report.signature));

        // A task that only noticed the loss is not to blame.
        let noticed_loss =
            card.failure.causes.iter().any(|it| it.class.ends_with(".RemoteTransportException"));
        if let Some(task) = cause.report.task.as_ref().filter(|_| !card.lost_job_manager && !noticed_loss) {
            (card.chain, card.node) = (Some(task.chain.clone()), self.places[at].clone());
            (card.subtask, card.attempt) = (Some(task.subtask), task.attempt);
        }

        let mut signatures = vec![cause.report.signature];
        for report in outage.failures.iter().map(|at| &self.story.failures[*at].report) {
            if report.blame == Blame::Itself && !signatures.contains(&report.signature) {
                signatures.push(report.signature);
            }
        }
        let others = signatures[1..].iter().filter_map(|signature| story.exceptions.kinds.get(signature));
        card.other_causes = others.take(OTHER_CAUSES).map(|kind| kind.failure.headline.clone()).collect();
        Ok(card)
    }
}

/// Finds the lines that a card shows.
pub struct Excerpts<'a> {
    pub core: &'a Arc<Core>,
    pub placement: &'a Placement,
}

impl Excerpts<'_> {
    pub fn add_to(&self, card: &mut Restart, outage: &Outage) -> Result<()> {
        let since = outage.start_before.as_ref().map_or(Time::MIN, |start| start.start);
        let times = since..card.time.plus_millis(1);
        let until = Some(times.end.to_string());
        if let Some(id) = &card.lost_task_manager {
            let process = self.process_of(id, card, outage, &times)?;
            let filter = LogFilter { process: Some(process), until, ..LogFilter::default() };
            card.lines_before = self.core.page(&filter, Order::Desc, None, LINES_BEFORE)?.records;
            card.lines = Some(filter);
        } else if !card.lost_job_manager {
            let mut filter = LogFilter {
                instance: Some(self.placement.entry.id.clone()),
                node: card.node.clone(),
                subtask: card.subtask,
                until,
                ..LogFilter::default()
            };
            for speaker in SPEAKERS {
                card.lines_before = self.of_task(card, speaker, &times, LINES_BEFORE)?;
                filter.q = Some(speaker.into());
                if !card.lines_before.is_empty() {
                    break;
                }
            }
            card.lines = Some(filter);
        }
        card.lines_before.reverse();
        Ok(())
    }

    /// A TaskManager's id in Flink is seldom its name in the logs, but the lines of a task that it ran give that.
    fn process_of(&self, id: &str, card: &Restart, outage: &Outage, times: &Range<Time>) -> Result<String> {
        let processes = self.placement.directories.iter().flat_map(|directory| &directory.processes);
        let is_called_so = |process: &&String| {
            process.split('/').any(|part| part == id || part.strip_suffix(".log") == Some(id))
        };
        if let Some(process) = processes.into_iter().find(is_called_so) {
            return Ok(process.clone());
        }
        let mut task = card.clone();
        if let (None, Some(start)) = (card.subtask, &outage.start_before) {
            let on_it = format!(
                "logger:ExecutionGraph Deploying ({} OR {})",
                query::quoted(&format!(" to {id} @")),
                query::quoted(&format!(" to {id}("))
            );
            let deployed = self.newest(&[Target::Instance], &on_it, start, 1)?.pop().unwrap_or_default();
            let chain =
                deployed.chain.and_then(|name| self.placement.chain_named(deployed.job.as_deref(), &name));
            (task.node, task.subtask, task.attempt) = (chain, deployed.subtask, deployed.attempt);
        }
        let on_a_task_manager = "-logger:org.apache.flink.runtime.* OR logger:org.apache.flink.runtime.task*";
        let last = task.subtask.map(|_| self.of_task(&task, on_a_task_manager, times, 1)).transpose()?;
        Ok(last.and_then(|mut lines| lines.pop()?.process).unwrap_or(id.into()))
    }

    fn of_task(
        &self,
        card: &Restart,
        speaker: &str,
        times: &Range<Time>,
        limit: usize,
    ) -> Result<Vec<Record>> {
        let targets = card.node.as_ref().map_or(vec![Target::Instance], |node| self.placement.targets(node));
        let subtask = card.subtask.map_or(String::new(), |subtask| format!(" subtask:{subtask}"));
        // A line need not name its attempt.
        let attempt = card.attempt.map_or(String::new(), |attempt| format!(" -attempt:<{attempt}"));
        self.newest(&targets, &format!("({speaker}){subtask}{attempt}"), times, limit)
    }

    fn newest(&self, targets: &[Target], q: &str, times: &Range<Time>, limit: usize) -> Result<Vec<Record>> {
        let matcher = Arc::new(Matcher::new(&query::parse(q)?)?);
        let search = Search { matcher, times: times.clone(), ..Search::of(self.placement.scope(targets)) };
        let mut records = Vec::new();
        for mut hit in self.core.store.page(&search, Order::Desc, None, limit)?.hits {
            self.placement.label(&hit.stream, &mut hit.record);
            records.push(hit.record);
        }
        Ok(records)
    }
}
