//! Folds one job's events into its story. It is a pure function of them.

use std::ops::Range;

use logvane_model::{FailedCheckpoint, GoodCheckpoint, JobState, Milestone, MilestoneKind, Time};
use logvane_parse::{Blame, TaskStep};

use super::{
    checkpoints::Checkpoints,
    event::{Event, Reporter, SAME_HAPPENING_MILLIS, What},
    failures::{ECHO_MILLIS, Failures, JobFailure, Reported},
    milestones::Milestones,
    start::Start,
};

/// A TaskManager notices a loss within this time, which is over twice Flink's heartbeat timeout.
const STRAGGLER_MILLIS: i64 = 120_000;

/// Each list has the oldest first.
#[derive(Debug, Default)]
pub struct JobStory {
    pub failures: Vec<JobFailure>,
    pub outages: Vec<Outage>,
    pub milestones: Vec<Milestone>,
    pub checkpoints: Checkpoints,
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
    JobStory { failures: fold.failures.all, milestones: fold.milestones.0, ..fold.story }
}

#[derive(Default)]
struct Fold {
    story: JobStory,
    failures: Failures,
    milestones: Milestones,
    /// The last outage is not over.
    is_down: bool,
    start: Start,
    last_start: Option<Range<Time>>,
    has_run: bool,
    savepoint_id: Option<u64>,
}

impl Fold {
    fn take(&mut self, Event { time, what }: Event) {
        match what {
            What::Submitted => self.milestones.note_once(time, MilestoneKind::Submitted),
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
            What::Savepoint { path } => self.milestones.note_savepoint(time, Some(path)),
            What::Restored { checkpoint, is_savepoint, path } => {
                if let Some(outage) = self.open_outage() {
                    outage.restored = Some(checkpoint);
                } else if !self.has_run {
                    self.milestones
                        .note_once(time, MilestoneKind::Restored { checkpoint, is_savepoint, path });
                }
            }
            What::Rescaled(rescaling) => self.milestones.note_rescaling(time, rescaling),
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
            self.milestones.note_once(time, MilestoneKind::Running);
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
                checkpoint: self.story.checkpoints.last_good,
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
        self.milestones.note_once(time, MilestoneKind::Ended(state));
    }

    fn checkpoint_completed(&mut self, checkpoint: GoodCheckpoint) {
        if self.savepoint_id.take_if(|id| *id == checkpoint.id).is_some() {
            self.milestones.note_savepoint(checkpoint.time, None);
        }
        self.story.checkpoints.note_completed(checkpoint);
    }

    fn checkpoint_failed(&mut self, checkpoint: FailedCheckpoint) {
        // A stop takes the checkpoint that is under way with it.
        let wake =
            self.open_outage().map(|outage| outage.last_stop..outage.last_stop.plus_millis(ECHO_MILLIS));
        let follows_a_stop = wake.is_some_and(|wake| wake.contains(&checkpoint.time));
        self.story.checkpoints.note_failed(checkpoint, follows_a_stop);
    }
}
