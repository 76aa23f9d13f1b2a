//! Turns an instance's digests and Flink's stored replies into events, job by job.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use logvane_flink::Incident;
use logvane_model::{GoodCheckpoint, JobState, Owner, Rescaling, Time};
use logvane_parse::{Blame, Witness, failure_in, signature_of};
use logvane_store::{Events, FailedTask, Logged, LoggedEvent};

use super::event::{Event, Report, Reporter, TraceAt, What};
use crate::{facts::Happening, instances::WatchedJob};

/// The JobManager changes a job's state this soon after it logs the failure that it does so for.
const REACTION_MILLIS: i64 = 2000;

/// What is known of one job.
#[derive(Default)]
pub struct Gathered {
    events: Vec<Event>,
    waves: BTreeMap<Witness, Vec<Event>>,
    /// By the place and the name of each chain.
    parallelisms: BTreeMap<(u64, String), Vec<(i64, u32)>>,
    pub job_managers: BTreeSet<String>,
    /// Flink said that its tasks ran, at a time that is not known.
    pub has_run: bool,
}

impl Gathered {
    pub fn add_digest(&mut self, digest: &Events) {
        self.events.extend(digest.logged.iter().map(event_of));
        self.add_waves(digest, |_| true);
        for (chain, starts) in &digest.parallelisms {
            self.parallelisms.entry(chain.clone()).or_default().extend(starts);
        }
        self.job_managers.extend(digest.job_managers.iter().cloned());
    }

    /// Adds what its JobManager logged without naming a job: a failure of the whole job, a lost TaskManager,
    /// and before Flink 1.16 all about tasks. `owners` are all that the process logged for.
    /// Returns the signatures of the failures that it took.
    pub fn adopt(&mut self, job: &str, owners: &[Owner], digests: &[Arc<Events>]) -> BTreeSet<u64> {
        let is_alone = owners.iter().all(|owner| !matches!(owner, Owner::Job { id, .. } if id != job));
        self.events.sort_by_key(|event| event.time);
        let Some(first) = self.events.first().map(|event| event.time) else { return BTreeSet::new() };
        let end =
            self.events.iter().find(|event| matches!(event.what, What::State(state) if state.is_final()));
        let lifetime = first..=end.map_or(Time::MAX, |event| event.time);

        let (mut adopted, mut signatures) = (Vec::new(), BTreeSet::new());
        let mut logged = Vec::from_iter(digests.iter().flat_map(|digest| &digest.logged));
        logged.retain(|logged| lifetime.contains(&logged.id().time));
        logged.sort_by_key(|logged| logged.id());
        for (at, line) in logged.iter().enumerate() {
            match &line.event {
                LoggedEvent::TaskManagerLost(_) => {}
                LoggedEvent::Failed(failure) if is_alone || self.reacted_to(line, &logged[at + 1..]) => {
                    signatures.insert(failure.signature);
                }
                _ => continue,
            }
            adopted.push(event_of(line));
        }
        self.events.extend(adopted);
        for digest in digests.iter().filter(|_| is_alone) {
            self.add_waves(digest, |time| lifetime.contains(&time));
        }
        signatures
    }

    pub fn add_seen(&mut self, job: &WatchedJob) {
        let ended = job.ended.filter(|_| job.state.is_final());
        self.events.extend(job.started.map(|time| Event { time, what: What::Submitted }));
        self.events.extend(ended.map(|time| Event { time, what: What::State(job.state) }));
    }

    /// Also gives each trace to `traces`, by its signature, keeping the latest.
    pub fn add_happening(&mut self, happening: Happening, traces: &mut HashMap<u64, (Time, Arc<str>)>) {
        let (time, what) = match happening {
            Happening::Failed { mut incident, checkpoint } => {
                let others = std::mem::take(&mut incident.others).into_iter();
                let others = others.map(|other| {
                    (Incident { time: other.time.max(incident.time), ..other }, Reporter::HistoryAside)
                });
                for (incident, by) in [(incident.clone(), Reporter::History)].into_iter().chain(others) {
                    self.add_incident(incident, by, checkpoint, traces);
                }
                return;
            }
            Happening::Ran(None) => {
                self.has_run = true;
                return;
            }
            Happening::Ran(Some(time)) => (time, What::AllRunning),
            Happening::CheckpointFailed(it) => {
                (it.time, What::CheckpointFailed { id: it.id, reason: it.reason })
            }
            Happening::CheckpointCompleted(it) => (it.time, What::CheckpointCompleted(it.id)),
            Happening::Savepoint { time, path } => (time, What::Savepoint { path }),
            Happening::Restored { time, checkpoint, is_savepoint, path } => {
                (time, What::Restored { checkpoint, is_savepoint, path })
            }
            Happening::Rescaled { time, chain, from, to } => {
                (time, What::Rescaled(Rescaling { chain, from, to }))
            }
            Happening::Failover(time) => (time, What::Failover),
        };
        self.events.push(Event { time, what });
    }

    /// The events, and each chain's first and last parallelism by its name.
    pub fn finish(mut self) -> (Vec<Event>, BTreeMap<String, (u32, u32)>) {
        // Both witnesses log each step, and the JobManager sees all tasks.
        self.events.extend(self.waves.into_values().next().unwrap_or_default());
        let mut by_name = BTreeMap::new();
        for ((_, chain), mut starts) in self.parallelisms {
            starts.sort_unstable();
            for pair in starts.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
                let rescaling = Rescaling { chain: chain.clone(), from: pair[0].1, to: pair[1].1 };
                self.events
                    .push(Event { time: Time::from_millis(pair[1].0), what: What::Rescaled(rescaling) });
            }
            by_name.extend(starts.first().zip(starts.last()).map(|(first, last)| (chain, (first.1, last.1))));
        }
        (self.events, by_name)
    }

    fn add_waves(&mut self, digest: &Events, is_wanted: impl Fn(Time) -> bool) {
        for (key, wave) in &digest.waves {
            let time = Time::from_millis(key.second * 1000 + i64::from(wave.last_millis));
            if is_wanted(time) {
                let what = What::Tasks { step: key.step, attempt: key.attempt, count: wave.tasks };
                self.waves.entry(key.witness).or_default().push(Event { time, what });
            }
        }
    }

    fn add_incident(
        &mut self,
        Incident { time, trace, task, task_manager, concurrent, .. }: Incident,
        by: Reporter,
        checkpoint: Option<GoodCheckpoint>,
        traces: &mut HashMap<u64, (Time, Arc<str>)>,
    ) {
        let (failure, trace) = (failure_in(&trace), Arc::<str>::from(trace));
        let (signature, blame) = (signature_of(&failure).id, Blame::of(&failure));
        traces.insert(signature, (time, trace.clone()));
        let task = task.map(|(chain, subtask, attempt)| FailedTask {
            chain,
            subtask,
            attempt: Some(attempt),
            task_manager,
        });
        let report =
            Report { by, signature, trace: TraceAt::Here(trace), task, blame, concurrent, checkpoint };
        self.events.push(Event { time, what: What::Failed(Box::new(report)) });
    }

    /// Whether the job stopped just after this failure, with none of its own and no other in between.
    fn reacted_to(&self, failure: &Logged, later: &[&Logged]) -> bool {
        let time = failure.id().time;
        let near = &self.events
            [self.events.partition_point(|event| event.time < time.plus_millis(-REACTION_MILLIS))..];
        let is_stop =
            |event: &&Event| matches!(event.what, What::State(JobState::Restarting | JobState::Failing));
        let near = || near.iter().take_while(|event| event.time <= time.plus_millis(REACTION_MILLIS));
        let Some(stop) = near().filter(is_stop).find(|event| event.time >= time) else { return false };
        let has_own = near().any(|event| event.time < stop.time && matches!(event.what, What::Failed(_)));
        let mut between = later.iter().take_while(|line| line.id().time <= stop.time);
        !has_own && !between.any(|line| matches!(line.event, LoggedEvent::Failed(_)))
    }
}

fn event_of(logged: &Logged) -> Event {
    let what = match logged.event.clone() {
        LoggedEvent::Submitted => What::Submitted,
        LoggedEvent::Recovered => What::Failover,
        LoggedEvent::State(state) => What::State(state),
        LoggedEvent::Failed(line) => What::Failed(Box::new(Report {
            by: if line.witness == Witness::JobManager {
                Reporter::JobManager
            } else {
                Reporter::TaskManager
            },
            signature: line.signature,
            trace: TraceAt::Line(logged.stream, logged.id()),
            task: line.task,
            blame: line.blame,
            concurrent: 0,
            checkpoint: None,
        })),
        LoggedEvent::CheckpointCompleted(id) => What::CheckpointCompleted(id),
        LoggedEvent::CheckpointFailed { id, reason } => What::CheckpointFailed { id, reason },
        LoggedEvent::SavepointBegun(id) => What::SavepointBegun(id),
        LoggedEvent::Restored { checkpoint, is_savepoint, path } => {
            What::Restored { checkpoint, is_savepoint, path }
        }
        LoggedEvent::TaskManagerLost(id) => What::TaskManagerLost(id),
    };
    Event { time: logged.id().time, what }
}
