//! Every exception of an instance, from its logs and from Flink's history, each counted once.
//!
//! One task's failure is reported by its TaskManager, by the JobManager and by REST, and is often
//! logged by the job's code just before. Those are one occurrence.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use logvane_model::{Failure, GoodCheckpoint, LogFilter, Order, Record, Result, Time, limits};
use logvane_parse::failure_in;

use super::signature::signature_of;
use crate::{
    Core,
    facts::Happening,
    instances::{Entry, Placement},
};

const PAGE: usize = 5000;
/// Flink repeats a task's failure for the job and its checkpoints within this time.
const ECHO_MILLIS: i64 = 5000;
const RUNTIME_LOGGERS: &str = "org.apache.flink.runtime.";

#[derive(Default)]
pub struct Occurrences {
    /// Oldest first.
    pub list: Vec<Occurrence>,
    /// By signature.
    pub kinds: HashMap<Arc<str>, Kind>,
    pub at_least: bool,
}

pub struct Kind {
    /// The latest, preferring one that failed a task.
    pub failure: Failure,
    pub search: String,
    pub is_logged: bool,
    rank: (bool, Time),
}

pub struct Occurrence {
    pub time: Time,
    pub signature: Arc<str>,
    /// The id and the name of its node or chain.
    pub place: Option<Arc<(String, String)>>,
    pub subtask: Option<u32>,
    pub task: Option<Task>,
    /// Set where it failed a task or the job.
    pub fall: Option<Box<Fall>>,
    is_echo: bool,
}

/// One attempt of one subtask.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Task {
    pub job: Option<String>,
    pub chain: String,
    pub subtask: u32,
    pub attempt: u32,
}

#[derive(Default)]
pub struct Fall {
    pub failure: Failure,
    /// Flink's history names it as the cause of a restart.
    pub is_root: bool,
    pub task_manager: Option<String>,
    pub checkpoint: Option<GoodCheckpoint>,
    pub concurrent: u64,
}

impl Core {
    pub(crate) fn occurrences_of(self: &Arc<Self>, entry: &Arc<Entry>) -> Result<Arc<Occurrences>> {
        self.occurrences.get_or(&entry.id, || {
            let mut gathering = Gathering {
                placement: Placement::load(&self.store, entry.clone())?,
                found: Occurrences::default(),
            };
            for (job, happening) in self.happenings(&entry.seen_jobs)? {
                gathering.add_happening(job, happening);
            }
            let filter = LogFilter {
                q: Some("has:stack".into()),
                instance: Some(entry.id.clone()),
                ..LogFilter::default()
            };
            let (mut cursor, mut read) = (None, 0);
            while read == 0 || (cursor.is_some() && read < limits::PROBLEM_RECORDS) {
                let page = self.page(&filter, Order::Desc, cursor, PAGE)?;
                (cursor, read) = (page.next, read + page.records.len().max(1));
                page.records.into_iter().for_each(|record| gathering.add_record(record));
            }
            let list = once_each(gathering.found.list);
            Ok(Occurrences { list, at_least: cursor.is_some(), ..gathering.found })
        })
    }
}

struct Gathering {
    placement: Placement,
    found: Occurrences,
}

impl Gathering {
    fn add_happening(&mut self, job: String, happening: Happening) {
        let Happening::Failed { incident, checkpoint } = happening else { return };
        let task =
            incident.task.map(|(chain, subtask, attempt)| Task { job: Some(job), chain, subtask, attempt });
        let place =
            task.as_ref().and_then(|task| self.placement.chain_named(task.job.as_deref(), &task.chain));
        let (task_manager, concurrent) = (incident.task_manager, incident.concurrent);
        let fall = Fall { is_root: true, task_manager, checkpoint, concurrent, ..Fall::default() };
        self.add(incident.time, &incident.trace, place, task, Some(fall));
    }

    fn add_record(&mut self, record: Record) {
        let is_runtime = record.logger.is_some_and(|logger| logger.starts_with(RUNTIME_LOGGERS));
        let chain =
            record.chain.as_ref().and_then(|name| self.placement.chain_named(record.job.as_deref(), name));
        let task = (record.chain.zip(record.subtask.zip(record.attempt)))
            .map(|(chain, (subtask, attempt))| Task { job: record.job, chain, subtask, attempt });
        let first_line = record.message.lines().next().unwrap_or_default();
        let fell = is_runtime
            && task.is_some()
            && first_line.contains(") switched from ")
            && first_line.contains(" to FAILED");
        // A job's `where` stays set after its code has returned, so Flink's own line may have a wrong one.
        let place = record.node.filter(|_| !is_runtime).or(chain);
        let occurrence = self.add(record.time, &record.message, place, task, fell.then(Fall::default));
        (occurrence.subtask, occurrence.is_echo) = (record.subtask, is_runtime && !fell);
        let signature = occurrence.signature.clone();
        self.found.kinds.entry(signature).and_modify(|kind| kind.is_logged = true);
    }

    fn add(
        &mut self,
        time: Time,
        trace: &str,
        place: Option<String>,
        task: Option<Task>,
        fall: Option<Fall>,
    ) -> &mut Occurrence {
        let failure = failure_in(trace);
        let (signature, rank) = (signature_of(&failure), (fall.is_some(), time));
        let fall = fall.map(|fall| Box::new(Fall { failure: failure.clone(), ..fall }));
        let id: Arc<str> = signature.id.into();
        let known = self.found.kinds.get(&id);
        if known.is_none_or(|kind| kind.rank < rank) {
            let is_logged = known.is_some_and(|kind| kind.is_logged);
            self.found.kinds.insert(id.clone(), Kind { failure, search: signature.search, is_logged, rank });
        }
        let place = place.map(|id| Arc::new((id.clone(), self.placement.name_of(&id).unwrap_or(id))));
        let subtask = task.as_ref().map(|task| task.subtask);
        self.found.list.push_mut(Occurrence {
            time,
            signature: id,
            place,
            subtask,
            task,
            fall,
            is_echo: false,
        })
    }
}

/// Folds every report of a fall into the first, which is REST's where there is one.
fn once_each(reports: Vec<Occurrence>) -> Vec<Occurrence> {
    let (falls, mut others): (Vec<_>, Vec<_>) = reports.into_iter().partition(|report| report.fall.is_some());
    let (mut list, mut by_task) = (Vec::<Occurrence>::new(), BTreeMap::new());
    for fall in falls {
        match fall
            .task
            .clone()
            .map(|task| *by_task.entry(task).or_insert(list.len()))
            .and_then(|at| list.get_mut(at))
        {
            Some(known) => known.place = known.place.take().or(fall.place),
            None => list.push(fall),
        }
    }
    let mut fall_times: HashMap<Arc<str>, Vec<Time>> = HashMap::new();
    list.iter().for_each(|fall| fall_times.entry(fall.signature.clone()).or_default().push(fall.time));
    let is_near = |a: Time, b: Time| (a.millis() - b.millis()).abs() <= ECHO_MILLIS;

    // Newest first, so that only the last line before a fall is taken for it.
    others.sort_by_key(|report| std::cmp::Reverse(report.time));
    others.retain(|report| {
        if report.is_echo {
            return !fall_times
                .get(&report.signature)
                .is_some_and(|times| times.iter().any(|time| is_near(*time, report.time)));
        }
        let Some(task) = &report.task else { return true };
        let is_same =
            |at: &&usize| list[**at].signature == report.signature && is_near(list[**at].time, report.time);
        let Some(at) = by_task.get(task).filter(is_same).copied() else { return true };
        // The job's own line knows the operator, where Flink's knows only the chain.
        list[at].place = report.place.clone().or(list[at].place.take());
        by_task.remove(task);
        false
    });
    list.extend(others);
    list.sort_by_key(|occurrence| occurrence.time);
    list
}
