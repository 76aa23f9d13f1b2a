//! Folds one job's events into its story. It is a pure function of them.

use std::{collections::HashSet, ops::Range};

use logvane_model::{
    CheckpointTrouble, FailedCheckpoint, GoodCheckpoint, JobState, Milestone, MilestoneKind, Rescaling, Time,
};
use logvane_parse::{Blame, TaskStep};

use super::{
    event::{Event, Reporter, What},
    failures::{ECHO_MILLIS, Failures, JobFailure, Reported},
    start::Start,
};

/// Logs and REST date one happening this closely, and tasks that fail together do.
const SAME_HAPPENING_MILLIS: i64 = 10_000;
/// A TaskManager notices a loss within this time, which is over twice Flink's heartbeat timeout.
const STRAGGLER_MILLIS: i64 = 120_000;

/// Each list has the oldest first.
#[derive(Debug, Default)]
pub struct JobStory {
    pub failures: Vec<JobFailure>,
    pub outages: Vec<Outage>,
    pub milestones: Vec<Milestone>,
    pub failed_checkpoints: Vec<FailedCheckpoint>,
    pub checkpoint_troubles: Vec<CheckpointTrouble>,
}

/// From a failure until every task ran again. Failures are named by their place in the story's list.
#[derive(Clone, Debug, Default)]
pub struct Outage {
    pub time: Time,
    /// Missing for a failover that no task reported.
    pub cause: Option<usize>,
    pub failures: Vec<usize>,
    /// How many times tasks stopped in it, and when they last did.
    pub stops: usize,
    pub last_stop: Time,
    pub recovered: Option<Time>,
    pub ended_job: bool,
    /// As the JobManager named it, after the failures.
    pub lost_task_manager: Option<String>,
    pub is_failover: bool,
    pub checkpoint: Option<GoodCheckpoint>,
    pub restored: Option<u64>,
    /// Other tasks that failed or were cancelled at the first stop.
    pub followers: u64,
    /// When the attempt that it ended was being started.
    pub start_before: Option<Range<Time>>,
}

pub fn fold(mut events: Vec<Event>) -> JobStory {
    events.sort_by_key(|event| event.time);
    let mut fold = Fold::default();
    events.into_iter().for_each(|event| fold.take(event));
    fold.end_start(fold.start.likely_done());
    JobStory { failures: fold.failures.all, ..fold.story }
}

#[derive(Default)]
struct Fold {
    story: JobStory,
    failures: Failures,
    /// The last outage is not over.
    is_down: bool,
    start: Start,
    last_start: Option<Range<Time>>,
    has_run: bool,
    last_checkpoint: Option<GoodCheckpoint>,
    failed_ids: HashSet<u64>,
    savepoint_id: Option<u64>,
}

impl Fold {
    fn take(&mut self, Event { time, what }: Event) {
        match what {
            What::Submitted => self.note_once(time, MilestoneKind::Submitted),
            What::Failover => self.failover(time),
            What::State(JobState::Running) => {
                self.failures.note_restart();
                self.start.note_begun(time);
            }
            What::State(state) if state.is_final() => self.end(time, state),
            What::State(_) => {}
            What::Failed(report) => match self.failures.add(time, *report) {
                Reported::New(failure) => self.fail(failure),
                Reported::Again(failure) => self.confirm(failure),
            },
            What::Tasks { step, attempt, count } => self.tasks(time, step, attempt, count),
            What::AllRunning => self.end_start(Some(time)),
            What::CheckpointCompleted(id) => self.checkpoint_completed(GoodCheckpoint { id, time }),
            What::CheckpointFailed { id, reason } => {
                self.checkpoint_failed(FailedCheckpoint { id, time, reason })
            }
            What::SavepointBegun(id) => self.savepoint_id = Some(id),
            What::Savepoint { path } => self.savepoint(time, Some(path)),
            What::Restored { checkpoint, is_savepoint, path } => {
                if let Some(outage) = self.open_outage() {
                    outage.restored = Some(checkpoint);
                } else if !self.has_run {
                    self.note_once(time, MilestoneKind::Restored { checkpoint, is_savepoint, path });
                }
            }
            What::Rescaled(rescaling) => self.rescaled(time, rescaling),
            What::TaskManagerLost(id) => {
                if let Some(outage) = self.open_outage() {
                    outage.lost_task_manager.get_or_insert(id);
                }
            }
        }
    }

    fn open_outage(&mut self) -> Option<&mut Outage> {
        self.story.outages.last_mut().filter(|_| self.is_down)
    }

    fn tasks(&mut self, time: Time, step: TaskStep, attempt: Option<u32>, count: u32) {
        let has_restarted = self.start.since.is_some();
        match (step, self.open_outage()) {
            (TaskStep::Cancelled, Some(outage)) if outage.stops == 1 && !has_restarted => {
                outage.followers += u64::from(count);
            }
            (TaskStep::Begun, _) => self.failures.note_restart(),
            _ => {}
        }
        self.start.note_tasks(time, step, attempt, count);
        self.end_start(self.start.surely_done());
    }

    fn end_start(&mut self, all_running: Option<Time>) {
        let Some(time) = all_running else { return };
        if let Some(since) = std::mem::take(&mut self.start).since {
            self.last_start = Some(since..time);
        }
        if let Some(outage) = self.open_outage() {
            outage.recovered = Some(time);
        }
        if !self.has_run {
            self.story.milestones.push(Milestone { time, what: MilestoneKind::Running });
        }
        (self.is_down, self.has_run) = (false, true);
    }

    fn fail(&mut self, at: usize) {
        if self.is_straggler(&self.failures.all[at]) {
            if let Some(outage) = self.story.outages.last_mut() {
                outage.failures.push(at);
            }
            return;
        }
        self.end_start(self.start.likely_done());
        let failure = &self.failures.all[at];
        let (time, attempt) = (failure.time, failure.attempt());
        let is_same_stop = self.is_down && self.is_in_last_stop(failure);
        // With no word of the tasks, only a lack of processes shows that they never ran in between.
        let never_ran = self.start.surely_lacks_tasks() || failure.report.blame.keeps_tasks_from_starting();
        if !is_same_stop {
            self.stop(time, self.is_down && never_ran);
            self.start = Start::after(attempt);
        }
        let Some(outage) = self.story.outages.last_mut() else { return };
        outage.followers += u64::from(outage.stops == 1 && outage.cause.is_some());
        outage.cause.get_or_insert(at);
        outage.failures.push(at);
        self.confirm(at);
    }

    /// Flink's history has the last word on which failure caused a restart.
    fn confirm(&mut self, at: usize) {
        let Some(outage) = self.story.outages.last_mut() else { return };
        let is_named = |at: usize| self.failures.all[at].is_reported_by(Reporter::History);
        if outage.stops == 1
            && outage.failures.contains(&at)
            && is_named(at)
            && !outage.cause.is_some_and(is_named)
        {
            outage.cause = Some(at);
        }
    }

    /// Tasks have stopped: again in the open outage, or in a new one.
    fn stop(&mut self, time: Time, is_same_outage: bool) {
        if !is_same_outage {
            let start_before = self.start.since.map(|since| since..time).or(self.last_start.clone());
            self.story.outages.push(Outage {
                time,
                checkpoint: self.last_checkpoint,
                start_before,
                ..Outage::default()
            });
        }
        self.is_down = true;
        if let Some(outage) = self.open_outage() {
            (outage.stops, outage.last_stop) = (outage.stops + 1, time);
        }
    }

    /// Whether it failed in the wake of the last stop, before anything was started again.
    fn is_in_last_stop(&self, failure: &JobFailure) -> bool {
        let Some(outage) = self.story.outages.last().filter(|_| self.start.since.is_none()) else {
            return false;
        };
        let others = outage.failures.iter().rev().map(|at| &self.failures.all[*at]);
        let mut others = others.take_while(|other| other.time >= outage.last_stop);
        let is_another_restart = |other: &JobFailure| {
            let both_named = [other, failure].iter().all(|it| it.is_reported_by(Reporter::History));
            both_named || other.attempt().zip(failure.attempt()).is_some_and(|(before, now)| before < now)
        };
        failure.time <= outage.last_stop.plus_millis(SAME_HAPPENING_MILLIS) && !others.any(is_another_restart)
    }

    /// Whether a TaskManager tells late of an attempt that the last outage had already given up.
    fn is_straggler(&self, failure: &JobFailure) -> bool {
        let Some(outage) = self.story.outages.last() else { return false };
        let is_late = !self.is_down || self.start.since.is_some();
        let follows = match failure.report.blame {
            Blame::JobManager => outage.is_failover,
            Blame::Itself | Blame::NoSlots => false,
            Blame::TaskManager(_) | Blame::ItsTaskManager => {
                let last_attempt = outage.failures.last().and_then(|at| self.failures.all[*at].attempt());
                failure.is_only_a_task_managers() && failure.attempt() <= last_attempt
            }
        };
        follows && is_late && failure.time <= outage.last_stop.plus_millis(STRAGGLER_MILLIS)
    }

    fn failover(&mut self, time: Time) {
        let is_known = |outage: &Outage| {
            outage.is_failover && time <= outage.last_stop.plus_millis(SAME_HAPPENING_MILLIS)
        };
        if self.story.outages.last().is_some_and(is_known) {
            return;
        }
        self.failures.note_failover();
        self.end_start(self.start.likely_done());
        let cause = self.story.outages.last().and_then(|outage| outage.cause);
        let was_noticed =
            self.is_down && cause.is_some_and(|at| self.failures.all[at].report.blame == Blame::JobManager);
        if !was_noticed {
            self.stop(time, false);
        }
        self.start = Start::default();
        if let Some(outage) = self.open_outage() {
            (outage.is_failover, outage.last_stop) = (true, time);
        }
    }

    fn end(&mut self, time: Time, state: JobState) {
        self.end_start(self.start.likely_done());
        if let Some(outage) = self.open_outage() {
            outage.ended_job = state == JobState::Failed;
        }
        self.note_once(time, MilestoneKind::Ended(state));
    }

    fn checkpoint_completed(&mut self, checkpoint: GoodCheckpoint) {
        if self.savepoint_id.take_if(|id| *id == checkpoint.id).is_some() {
            self.savepoint(checkpoint.time, None);
        }
        if let Some(trouble) =
            self.story.checkpoint_troubles.last_mut().filter(|it| it.last.id < checkpoint.id)
        {
            trouble.recovered.get_or_insert(checkpoint);
        }
        self.last_checkpoint = Some(checkpoint);
    }

    fn checkpoint_failed(&mut self, checkpoint: FailedCheckpoint) {
        if !self.failed_ids.insert(checkpoint.id) {
            return;
        }
        self.story.failed_checkpoints.push(checkpoint.clone());
        // A stop takes the checkpoint that is under way with it.
        let is_in_wake = |outage: &mut Outage| {
            (outage.last_stop.plus_millis(1)..outage.last_stop.plus_millis(ECHO_MILLIS))
                .contains(&checkpoint.time)
        };
        if self.open_outage().is_some_and(is_in_wake) {
            return;
        }
        match self.story.checkpoint_troubles.last_mut().filter(|trouble| trouble.recovered.is_none()) {
            Some(trouble) => (trouble.last, trouble.count) = (checkpoint, trouble.count + 1),
            None => {
                let trouble = CheckpointTrouble {
                    first: checkpoint.clone(),
                    last: checkpoint,
                    count: 1,
                    recovered: None,
                };
                self.story.checkpoint_troubles.push(trouble);
            }
        }
    }

    fn savepoint(&mut self, time: Time, path: Option<String>) {
        for recent in self.recent_milestones(time) {
            if let MilestoneKind::Savepoint { path: known } = recent
                && known.is_some() != path.is_some()
            {
                *known = known.take().or(path);
                return;
            }
        }
        self.story.milestones.push(Milestone { time, what: MilestoneKind::Savepoint { path } });
    }

    fn rescaled(&mut self, time: Time, rescaling: Rescaling) {
        for recent in self.recent_milestones(time) {
            if let MilestoneKind::Rescaled(chains) = recent {
                if !chains.contains(&rescaling) {
                    chains.push(rescaling);
                }
                return;
            }
        }
        self.story.milestones.push(Milestone { time, what: MilestoneKind::Rescaled(vec![rescaling]) });
    }

    fn recent_milestones(&mut self, now: Time) -> impl Iterator<Item = &mut MilestoneKind> {
        let newest_first = self.story.milestones.iter_mut().rev();
        newest_first
            .take_while(move |it| now <= it.time.plus_millis(SAME_HAPPENING_MILLIS))
            .map(|it| &mut it.what)
    }

    fn note_once(&mut self, time: Time, what: MilestoneKind) {
        let kind = std::mem::discriminant(&what);
        if !self.story.milestones.iter().any(|known| std::mem::discriminant(&known.what) == kind) {
            self.story.milestones.push(Milestone { time, what });
        }
    }
}
