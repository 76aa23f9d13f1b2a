//! Finds the events in one block.

use std::collections::BTreeMap;

use logvane_model::{JobState, Level, Place, RecordId};
use logvane_parse::{
    Blame, Lifecycle, Origin, RUNTIME_LOGGERS, Site, TaskChange, TaskStep, Trace, Witness, failure_in,
    has_exception, shortened_trace, signature_of,
};

use super::{Events, FailedTask, FailureLine, Logged, LoggedEvent, Sample, Thrower, WaveKey};
use crate::{
    Rows, StreamId,
    block::{Damaged, PLAIN},
    search::digest::{Digest, Series},
};

const SAMPLE_BYTES: usize = 32 << 10;

struct Line<'a> {
    id: RecordId,
    site: &'a Site<'a>,
    origin: &'a Origin<'a>,
    message: &'a str,
}

struct Reading<'a> {
    events: Events,
    stream: StreamId,
    place: &'a Place,
    times: BTreeMap<Thrower, Vec<i64>>,
}

pub(super) fn events_in(rows: &Rows, selected: &[u32]) -> Result<Events, Damaged> {
    let sites = rows.sites()?;
    // An exception with no frames can be in any warning.
    let may_matter = rows.shapes.iter().zip(&sites).map(|(shape, site)| {
        shape.trace != Trace::None
            || site.level >= Some(Level::Warn)
            || site.logger.starts_with(RUNTIME_LOGGERS)
    });
    let mut may_matter = Vec::from_iter(may_matter);
    if selected.is_empty() || !may_matter.contains(&true) {
        return Ok(Events::default());
    }
    let (shape_of, origins, origin_of) = (rows.shape_of()?, rows.origins()?, rows.origin_of()?);
    let (id_of, mut messages) = (rows.ids()?, rows.messages()?);
    let (stream, place) = (StreamId::of(rows.stream()), &rows.stream().place);
    let mut reading = Reading { events: Events::default(), stream, place, times: BTreeMap::new() };
    for &row in selected {
        let shape = shape_of[row as usize] as usize;
        if !may_matter[shape] {
            continue;
        }
        let origin = &origins[origin_of[row as usize] as usize];
        let matters =
            reading.take(&Line { id: id_of(row), site: &sites[shape], origin, message: messages.get(row)? });
        // The rows of one template differ only in numbers and ids.
        may_matter[shape] = matters || rows.shapes[shape].template == PLAIN;
    }
    for (thrower, times) in reading.times {
        reading.events.thrown.entry(thrower).or_default().times = Series::of(times);
    }
    reading.events.settle();
    Ok(reading.events)
}

impl Reading<'_> {
    /// Says whether the line is an event or an exception.
    fn take(&mut self, line: &Line<'_>) -> bool {
        let lifecycle = Lifecycle::of(line.site.logger, line.message);
        let is_thrown = has_exception(line.message);
        let is_failure = match lifecycle {
            Some(lifecycle) => self.take_lifecycle(line, lifecycle, is_thrown),
            None => false,
        };
        if is_thrown && !is_failure {
            self.take_exception(line);
        }
        is_thrown || lifecycle.is_some()
    }

    /// Says whether it is a failure.
    fn take_lifecycle(&mut self, line: &Line<'_>, lifecycle: Lifecycle<'_>, is_thrown: bool) -> bool {
        let event = match lifecycle {
            Lifecycle::Task(change) if change.step != TaskStep::Failed => {
                self.take_task_step(line, change);
                return false;
            }
            Lifecycle::Task(TaskChange { chain, subtask, witness, task_manager, .. }) => {
                let (attempt, task_manager) = (line.origin.attempt, task_manager.map(Into::into));
                self.failure(
                    line,
                    Some(FailedTask { chain: chain.into(), subtask, attempt, task_manager }),
                    witness,
                )
            }
            Lifecycle::JobFailure if is_thrown => self.failure(line, None, Witness::JobManager),
            Lifecycle::JobFailure => return false,
            Lifecycle::State(state) => {
                if !self.events.job_managers.contains(line.origin.process) {
                    self.events.job_managers.insert(line.origin.process.into());
                }
                let gives_cause = is_thrown && matches!(state, JobState::Failing | JobState::Failed);
                if gives_cause {
                    let failure = self.failure(line, None, Witness::JobManager);
                    self.log(line, failure);
                }
                self.log(line, LoggedEvent::State(state));
                return gives_cause;
            }
            Lifecycle::Submitted => LoggedEvent::Submitted,
            Lifecycle::Recovered => LoggedEvent::Recovered,
            Lifecycle::CheckpointCompleted(id) => LoggedEvent::CheckpointCompleted(id),
            Lifecycle::CheckpointFailed(id) => {
                let cause = failure_in(line.message).causes.into_iter().next();
                let reason = cause.and_then(|cause| Some(cause.message.lines().next()?.to_owned()));
                LoggedEvent::CheckpointFailed { id, reason: reason.unwrap_or_default() }
            }
            Lifecycle::SavepointBegun(id) => LoggedEvent::SavepointBegun(id),
            Lifecycle::Restored { checkpoint, is_savepoint, path } => {
                let path = path.filter(|_| is_savepoint).map(Into::into);
                LoggedEvent::Restored { checkpoint, is_savepoint, path }
            }
            Lifecycle::TaskManagerLost(id) => LoggedEvent::TaskManagerLost(id.into()),
        };
        let is_failure = matches!(event, LoggedEvent::Failed(_));
        self.log(line, event);
        is_failure
    }

    fn take_task_step(&mut self, line: &Line<'_>, change: TaskChange<'_>) {
        let (time, TaskChange { step, witness, .. }) = (line.id.time.millis(), change);
        let key = WaveKey { second: time / 1000, attempt: line.origin.attempt, step, witness };
        let wave = self.events.waves.entry(key).or_default();
        wave.tasks += 1;
        wave.last_millis = wave.last_millis.max((time % 1000) as u16);
        // Only a vertex id tells two chains of one name apart.
        if step == TaskStep::Begun && change.subtask == 0 && matches!(self.place, Place::Vertex { .. }) {
            let chain = (self.stream.place, change.chain.into());
            self.events.parallelisms.entry(chain).or_default().push((time, change.parallelism));
        }
    }

    fn failure(&mut self, line: &Line<'_>, task: Option<FailedTask>, witness: Witness) -> LoggedEvent {
        let failure = failure_in(line.message);
        let signature = signature_of(&failure).id;
        self.events.admit(signature, &sample(line, true));
        LoggedEvent::Failed(Box::new(FailureLine { signature, task, witness, blame: Blame::of(&failure) }))
    }

    fn take_exception(&mut self, line: &Line<'_>) {
        let signature = signature_of(&failure_in(line.message)).id;
        if !self.events.admit(signature, &sample(line, false)) {
            self.events.ungrouped += 1;
            return;
        }
        let is_flinks = line.site.logger.starts_with(RUNTIME_LOGGERS);
        let thrower = Thrower { signature, stream: self.stream, subtask: line.origin.subtask, is_flinks };
        let time = line.id.time;
        self.times.entry(thrower).or_default().push(time.millis());
        if let Some(attempt) = line.origin.attempt.filter(|_| !is_flinks) {
            let last_times = &mut self.events.thrown.entry(thrower).or_default().last_times;
            let last = last_times.entry((attempt, time.day())).or_default();
            *last = time.millis().max(*last);
        }
    }

    fn log(&mut self, line: &Line<'_>, event: LoggedEvent) {
        let RecordId { time, source, position } = line.id;
        self.events.logged.push(Logged {
            line: (time.millis(), source.0, position),
            stream: self.stream,
            event,
        });
    }
}

fn sample(line: &Line<'_>, is_failure: bool) -> Sample {
    Sample { is_failure, time: line.id.time.millis(), trace: shortened_trace(line.message, SAMPLE_BYTES) }
}
