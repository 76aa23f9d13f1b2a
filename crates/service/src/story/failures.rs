//! One task's failure is reported by its TaskManager, by the JobManager and by REST. They are one failure.

use std::collections::HashMap;

use logvane_model::Time;

use super::event::{Report, Reporter};

/// Reports that lack an attempt or a task are matched by being this close.
pub const ECHO_MILLIS: i64 = 5000;

#[derive(Clone, Debug)]
pub struct JobFailure {
    pub time: Time,
    /// The first report, with what later ones added.
    pub report: Report,
    reporters: Vec<(Reporter, Time)>,
}

impl JobFailure {
    pub fn is_reported_by(&self, reporter: Reporter) -> bool {
        self.reporters.iter().any(|(by, _)| *by == reporter)
    }

    pub fn is_only_a_task_managers(&self) -> bool {
        self.reporters.iter().all(|(by, _)| *by == Reporter::TaskManager)
    }

    pub fn attempt(&self) -> Option<u32> {
        self.report.task.as_ref()?.attempt
    }

    /// A witness reports a failure once, though its line may be stored twice.
    fn lacks_or_has_just(&self, by: Reporter, time: Time) -> bool {
        !self.is_reported_by(by) || self.reporters.contains(&(by, time))
    }

    fn take_in(&mut self, time: Time, report: Report) {
        self.reporters.push((report.by, time));
        let known = &mut self.report;
        known.concurrent = known.concurrent.max(report.concurrent);
        known.checkpoint = known.checkpoint.or(report.checkpoint);
        match (&mut known.task, report.task) {
            (Some(task), Some(other)) => {
                task.attempt = task.attempt.or(other.attempt);
                task.task_manager = task.task_manager.take().or(other.task_manager);
            }
            (task, other) => *task = task.take().or(other),
        }
    }
}

/// Whether a report is of a failure that was known.
pub enum Reported {
    New(usize),
    Again(usize),
}

#[derive(Default)]
pub struct Failures {
    /// Oldest first.
    pub all: Vec<JobFailure>,
    /// The latest of each chain, subtask and attempt.
    by_task: HashMap<(String, u32, Option<u32>), usize>,
    /// Tasks were started again since the latest.
    has_restarted: bool,
}

impl Failures {
    pub fn add(&mut self, time: Time, report: Report) -> Reported {
        let key = report.task.as_ref().map(|task| (task.chain.clone(), task.subtask, task.attempt));
        let same_task = key.as_ref().and_then(|key| self.by_task.get(key)).copied();
        let same_task = same_task.filter(|at| self.all[*at].lacks_or_has_just(report.by, time));
        let known = same_task.or_else(|| self.echoed_by(time, &report));
        self.by_task.extend(key.map(|key| (key, known.unwrap_or(self.all.len()))));
        if let Some(at) = known {
            self.all[at].take_in(time, report);
            return Reported::Again(at);
        }
        self.has_restarted = false;
        self.all.push(JobFailure { time, reporters: vec![(report.by, time)], report });
        Reported::New(self.all.len() - 1)
    }

    pub fn note_restart(&mut self) {
        self.has_restarted = true;
    }

    /// A new JobManager counts attempts from 0 again.
    pub fn note_failover(&mut self) {
        self.by_task.clear();
    }

    /// The latest failure, if this report is about it though it does not name the same attempt.
    fn echoed_by(&self, time: Time, report: &Report) -> Option<usize> {
        let latest = self.all.last().filter(|latest| latest.report.signature == report.signature)?;
        let is_near = time <= latest.time.plus_millis(ECHO_MILLIS);
        let is_echo = match (&latest.report.task, &report.task) {
            // The JobManager repeats the cause with each state that the job goes through.
            (_, None) if report.by == Reporter::JobManager => !self.has_restarted,
            (Some(known), Some(task)) => {
                let lacks_attempt = known.attempt.is_none() || task.attempt.is_none();
                let is_same_task = (&known.chain, known.subtask) == (&task.chain, task.subtask);
                is_near && lacks_attempt && is_same_task && !latest.is_reported_by(report.by)
            }
            _ => is_near && !latest.is_reported_by(report.by),
        };
        is_echo.then(|| self.all.len() - 1)
    }
}
