//! The digest behind problems and the story: exceptions by their cause, and what Flink logged about the job.

mod lookup;
mod reading;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::ControlFlow,
    sync::Arc,
};

use logvane_model::{JobState, RecordId, SourceId, Time, limits};
use logvane_parse::{TaskStep, Witness};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Digest, Digested, Series,
    day::{DayBlocks, Purpose},
};
use crate::{OwnerScope, Result, Rows, Search, Store, StreamId, block::Damaged};

/// Times are in milliseconds, and a signature is [`logvane_parse::signature_of`]'s id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Events {
    /// In the order of their lines. Of checkpoints that complete in a row, only the first and the last.
    pub logged: Vec<Logged>,
    /// The exceptions that are in none of those.
    pub thrown: BTreeMap<Thrower, Thrown>,
    /// Such exceptions whose signature came after the limit was reached.
    pub ungrouped: u64,
    pub samples: BTreeMap<u64, Sample>,
    /// The changes of tasks other than failures, which are too many to keep one by one.
    pub waves: BTreeMap<WaveKey, Wave>,
    /// For each chain's place and name, when it first and last began with each parallelism in turn.
    pub parallelisms: BTreeMap<(u64, String), Vec<(i64, u32)>>,
    /// The processes that logged a change of the job's state.
    pub job_managers: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Logged {
    /// The time, source and position of its line.
    line: (i64, u64, u64),
    pub stream: StreamId,
    pub event: LoggedEvent,
}

impl Logged {
    pub fn id(&self) -> RecordId {
        let (time, source, position) = self.line;
        RecordId { time: Time::from_millis(time), source: SourceId(source), position }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LoggedEvent {
    Submitted,
    Recovered,
    State(JobState),
    Failed(Box<FailureLine>),
    CheckpointCompleted(u64),
    CheckpointFailed { id: u64, reason: String },
    SavepointBegun(u64),
    Restored { checkpoint: u64, is_savepoint: bool, path: Option<String> },
    TaskManagerLost(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureLine {
    pub signature: u64,
    /// Missing for a failure of the whole job.
    pub task: Option<FailedTask>,
    pub witness: Witness,
    pub blame: logvane_parse::Blame,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedTask {
    pub chain: String,
    pub subtask: u32,
    pub attempt: Option<u32>,
    pub task_manager: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Thrower {
    pub signature: u64,
    pub stream: StreamId,
    pub subtask: Option<u32>,
    /// Flink's runtime logged it, which it also does to repeat a failure.
    pub is_flinks: bool,
}

impl Thrower {
    /// It sorts before all others with this signature.
    pub fn first_with(signature: u64) -> Self {
        Self { signature, stream: StreamId { owner: 0, place: 0 }, subtask: None, is_flinks: false }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thrown {
    pub times: Series,
    /// By attempt and day. A failure may have followed it.
    pub last_times: BTreeMap<(u32, u32), i64>,
}

/// The latest exception with a signature, preferring one that failed a task.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sample {
    pub is_failure: bool,
    pub time: i64,
    pub trace: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WaveKey {
    pub second: i64,
    pub attempt: Option<u32>,
    pub step: TaskStep,
    pub witness: Witness,
}

/// The tasks that took one step in one second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wave {
    pub tasks: u32,
    /// When the last of them did, within that second.
    pub last_millis: u16,
}

impl Events {
    /// Whether exceptions with this signature are counted apart. Failures have room of their own.
    fn admit(&mut self, signature: u64, sample: &Sample) -> bool {
        let has_room = self.samples.len() < limits::PROBLEMS * if sample.is_failure { 2 } else { 1 };
        match self.samples.get_mut(&signature) {
            Some(known) if *known < *sample => known.clone_from(sample),
            Some(_) => {}
            None if has_room => _ = self.samples.insert(signature, sample.clone()),
            None => return false,
        }
        true
    }

    /// Drops each completed checkpoint that stands between two others in its stream.
    fn drop_steady_checkpoints(&mut self) {
        let (mut last_two, mut is_steady) = (HashMap::new(), vec![false; self.logged.len()]);
        for (at, logged) in self.logged.iter().enumerate() {
            let is_completed = matches!(logged.event, LoggedEvent::CheckpointCompleted(_));
            let [before, last]: &mut [Option<usize>; 2] = last_two.entry(logged.stream).or_default();
            if let (Some(_), Some(between), true) = (*before, *last, is_completed) {
                is_steady[between] = true;
            }
            (*before, *last) = (*last, is_completed.then_some(at));
        }
        let mut is_steady = is_steady.into_iter();
        self.logged.retain(|_| is_steady.next() != Some(true));
    }
}

impl Digest for Events {
    const KIND: u8 = 3;
    const RULES: u8 = 1;

    fn of(rows: &Rows, selected: &[u32]) -> Result<Self, Damaged> {
        reading::events_in(rows, selected)
    }

    fn add(&mut self, other: &Self) {
        self.logged.extend_from_slice(&other.logged);
        other.samples.iter().for_each(|(signature, sample)| _ = self.admit(*signature, sample));
        for (thrower, thrown) in &other.thrown {
            if !self.samples.contains_key(&thrower.signature) {
                self.ungrouped += thrown.times.total();
                continue;
            }
            let known = self.thrown.entry(*thrower).or_default();
            known.times.add(&thrown.times);
            for (key, time) in &thrown.last_times {
                known.last_times.entry(*key).and_modify(|last| *last = *time.max(last)).or_insert(*time);
            }
        }
        self.ungrouped += other.ungrouped;
        for (key, wave) in &other.waves {
            let known = self.waves.entry(*key).or_default();
            *known = Wave {
                tasks: known.tasks + wave.tasks,
                last_millis: known.last_millis.max(wave.last_millis),
            };
        }
        for (chain, starts) in &other.parallelisms {
            self.parallelisms.entry(chain.clone()).or_default().extend(starts);
        }
        self.job_managers.extend(other.job_managers.iter().cloned());
    }

    fn settle(&mut self) {
        self.logged.sort_by_key(|logged| logged.line);
        self.drop_steady_checkpoints();
        for starts in self.parallelisms.values_mut() {
            starts.sort_unstable();
            let runs = starts.chunk_by(|a, b| a.1 == b.1);
            *starts = runs.flat_map(|run| [run[0], run[run.len() - 1]]).collect();
            starts.dedup();
        }
    }
}

impl Store {
    /// The events of all of a scope's places, in parts that each cover some days. At most `flume_rows`
    /// are read of each stream in the Flume table.
    pub fn events(&self, scope: &OwnerScope, flume_rows: usize) -> Result<Digested<Vec<Arc<Events>>>> {
        let (mut all, mut rest) = (Digested::<Vec<_>>::default(), scope.with_all_places());
        if let Some((past, days)) = self.past::<Events>(scope)? {
            rest.leave_out(&days);
            all.digest.push(past);
        }
        let search = Search::of(vec![rest]);
        let of_day = |day: &u32| {
            self.in_passes(&search, |pass| {
                let mut blocks = DayBlocks::list(pass, *day, Purpose::Answer)?;
                Ok((blocks.digest::<Events>()?, blocks.notices))
            })
        };
        for (events, notices) in search.scope[0].days.par_iter().map(of_day).collect::<Result<Vec<_>>>()? {
            all.digest.push(events);
            all.notices.extend(notices);
        }
        let Some(flume) = &self.flume else { return Ok(all) };
        let mut in_table = Events::default();
        self.in_passes(&search, |pass| {
            for stream in pass.flume_streams() {
                all.at_least |= flume.visit(stream, pass, flume_rows, |rows, selected| {
                    in_table.add(&Events::of(rows, selected)?);
                    Ok(ControlFlow::Continue(()))
                })?;
            }
            Ok(())
        })?;
        in_table.settle();
        all.digest.push(Arc::new(in_table));
        Ok(all)
    }
}
