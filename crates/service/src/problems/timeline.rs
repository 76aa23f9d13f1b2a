//! An instance's restarts: what failed first, why, and how long it took to recover.

use std::sync::Arc;

use logvane_model::{JobState, LogFilter, Order, Restart, Result, Time, Timeline, limits};

use super::occurrences::{Fall, Occurrence};
use crate::{Caller, Core, Right, Service, facts::Happening, instances::Entry};

/// Tasks that fail this soon after another, in the same attempt, follow from it.
const WAKE_MILLIS: i64 = 10_000;
const LINES_BEFORE: usize = 8;
/// Restarts whose lines are looked up.
const DETAILED: usize = 10;
/// With this many entries, an older restart joins any entry that has its cause, and not just its neighbour.
const IN_SEQUENCE: usize = 20;

impl Service {
    pub async fn timeline(&self, caller: &Caller, id: &str) -> Result<Timeline> {
        caller.require(Right::Read)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            let (_, entry) = core.find_instance(&id)?;
            let mut timeline = Timeline { switches: core.switch_changes(&entry)?, ..Timeline::default() };
            let mut recoveries = Vec::new();
            for (_, happening) in core.happenings(&entry.seen_jobs)? {
                match happening {
                    Happening::Ran(time) => recoveries.extend(time),
                    Happening::CheckpointFailed(checkpoint) => timeline.failed_checkpoints.push(checkpoint),
                    _ => {}
                }
            }
            recoveries.sort();
            timeline.failed_checkpoints.reverse();
            timeline.unlisted_events = cut(&mut timeline.failed_checkpoints) + cut(&mut timeline.switches);

            let mut next_fall = Time::MAX;
            for mut restart in restarts(&core.occurrences_of(&entry)?.list).into_iter().rev() {
                let recovered = recoveries[recoveries.partition_point(|time| *time < restart.time)..]
                    .first()
                    .filter(|time| **time < next_fall);
                restart.recovery_ms = recovered.map(|time| time.millis() - restart.time.millis());
                restart.is_final = next_fall == Time::MAX
                    && entry.leading_job().is_some_and(|job| job.state == JobState::Failed);
                let until = std::mem::replace(&mut next_fall, restart.time);
                let entries = timeline.restarts.len();
                let joinable = timeline.restarts.iter_mut().rev();
                let mut joinable = joinable.take(if entries < IN_SEQUENCE { 1 } else { entries });
                match joinable.find(|later| later.problem == restart.problem) {
                    Some(later) if later.repeats.len() < limits::LISTED_TIMES => {
                        later.repeats.push(restart.time)
                    }
                    Some(later) => later.unlisted_repeats += 1,
                    None if entries < DETAILED => {
                        timeline.restarts.push(core.with_lines(restart, &entry, until)?)
                    }
                    None if entries < limits::LISTED_RESTARTS => timeline.restarts.push(restart),
                    None => timeline.unlisted_restarts += 1,
                }
            }
            Ok(timeline)
        })
        .await
    }
}

impl Core {
    fn with_lines(self: &Arc<Self>, mut restart: Restart, entry: &Entry, next_fall: Time) -> Result<Restart> {
        let of_instance = LogFilter { instance: Some(entry.id.clone()), ..LogFilter::default() };
        let cancellations = LogFilter {
            q: Some(r#"logger:ExecutionGraph "to CANCELED""#.into()),
            since: Some(restart.time.to_string()),
            until: Some(
                restart
                    .time
                    .plus_millis(restart.recovery_ms.unwrap_or(WAKE_MILLIS))
                    .min(next_fall)
                    .to_string(),
            ),
            ..of_instance.clone()
        };
        restart.followers += self.count(&cancellations)?.count;

        let until = Some(restart.time.plus_millis(1).to_string());
        let own_words = Some("-logger:org.apache.flink.runtime.*".into());
        let mut filter = LogFilter {
            q: own_words,
            node: restart.node.clone(),
            subtask: restart.subtask,
            until: until.clone(),
            ..of_instance
        };
        if let Some(id) = &restart.lost_task_manager {
            // Its id in Flink is seldom its name in the logs, but the task's own lines give that.
            let last =
                self.page(&filter, Order::Desc, None, 1)?.records.pop().filter(|_| restart.subtask.is_some());
            let process = last.and_then(|record| record.process).unwrap_or(id.clone());
            filter = LogFilter { process: Some(process), until, ..LogFilter::default() };
        }
        restart.lines_before = self.page(&filter, Order::Desc, None, LINES_BEFORE)?.records;
        restart.lines_before.reverse();
        restart.lines = Some(filter);
        Ok(restart)
    }
}

/// Keeps the first events, and returns how many it dropped.
fn cut<T>(events: &mut Vec<T>) -> usize {
    events.drain(events.len().min(limits::LISTED_TIMES)..).len()
}

/// Oldest first.
fn restarts(occurrences: &[Occurrence]) -> Vec<Restart> {
    let mut waves: Vec<Vec<(&Occurrence, &Fall)>> = Vec::new();
    for (occurrence, fall) in
        occurrences.iter().filter_map(|occurrence| Some((occurrence, occurrence.fall.as_deref()?)))
    {
        let follows = |wave: &&mut Vec<(&Occurrence, &Fall)>| {
            let attempts =
                wave[0].0.task.as_ref().zip(occurrence.task.as_ref()).map(|(a, b)| (a.attempt, b.attempt));
            occurrence.time <= wave[0].0.time.plus_millis(WAKE_MILLIS)
                && attempts.is_none_or(|(first, this)| first == this)
                && !(fall.is_root && wave.iter().any(|(_, earlier)| earlier.is_root))
        };
        match waves.last_mut().filter(follows) {
            Some(wave) => wave.push((occurrence, fall)),
            None => waves.push(vec![(occurrence, fall)]),
        }
    }
    let restart = |wave: Vec<(&Occurrence, &Fall)>| {
        let (first, fall) = wave.iter().find(|(_, fall)| fall.is_root).copied().unwrap_or(wave[0]);
        Restart {
            time: first.time,
            failure: fall.failure.clone(),
            problem: first.signature.to_string(),
            chain: first.task.as_ref().map(|task| task.chain.clone()),
            node: first.place.as_ref().map(|place| place.0.clone()),
            subtask: first.subtask,
            attempt: first.task.as_ref().map(|task| task.attempt),
            lost_task_manager: lost_task_manager(fall),
            checkpoint: fall.checkpoint,
            followers: fall.concurrent.max(wave.len() as u64 - 1),
            ..Restart::default()
        }
    };
    waves.into_iter().map(restart).collect()
}

fn lost_task_manager(fall: &Fall) -> Option<String> {
    let messages = || fall.failure.causes.iter().map(|cause| cause.message.as_str());
    let named = messages().find_map(|message| {
        let is_lost = ["is no longer reachable", "timed out"].iter().any(|phrase| message.contains(phrase));
        message.split_once("TaskManager with id ").filter(|_| is_lost)?.1.split([' ', '(']).next()
    });
    let was_shut_down = messages().any(|message| message.contains("The TaskExecutor is shutting down"));
    named.map(Into::into).or(fall.task_manager.clone().filter(|_| was_shut_down))
}
