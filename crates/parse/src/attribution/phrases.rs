//! What Flink's own lines say about jobs and tasks.

use logvane_model::{BUILD_NODE, Owner, Place};
use memchr::memchr;

use super::{
    ids::{Execution, ID_LENGTH, id_starts},
    set_job,
    thread::Task,
};
use crate::{Claim, Event};

const FLINK_LOGGERS: &str = "org.apache.flink.";
/// They repeat whatever id a caller asked for, whether or not such a job exists.
const REST_LOGGERS: &str = "org.apache.flink.runtime.rest.";

/// What stands right before a job's id.
const JOB_LABELS: [&str; 14] = [
    "job ",
    "Job ",
    "job id ",
    "JobId=",
    "jobId=",
    "jobID=",
    "jobId: ",
    "JobID ",
    "job: ",
    "job graph ",
    "execution plan ",
    "job ids [",
    "'job-",
    "/leader/job-",
];

/// What follows a job's id in the path of one of its blobs. A checkpoint's path may be another job's.
const BLOB_FOLDER: &str = "/p-";
/// The JobMaster ends these with ` for <name> (<id>).`
const STRATEGY_PHRASES: [&str; 2] = ["Using restart back off time strategy ", "Using failover strategy "];
/// What Flink 2 calls the application that it makes around a lone job, and gives that job's id.
const SINGLE_JOB_APPLICATION: &str = "SingleJobApplication(";

/// What stands before and after a job's name, where its id follows.
const NAMED_JOB_PHRASES: [(&str, &str); 8] = [
    ("Initializing job '", "' ("),
    ("Starting execution of job '", "' ("),
    ("Stopping the JobMaster for job '", "' ("),
    ("Submitting job '", "' ("),
    ("Received JobGraph submission '", "' ("),
    ("Received job submission '", "' ("),
    ("Ignoring JobGraph submission '", "' ("),
    ("Running initialization on master for job ", " ("),
];

/// What stands before a task's name.
const NAMED_TASK_PHRASES: [&str; 7] = [
    "Received task ",
    "Loading JAR files for task ",
    "Attempting to cancel task ",
    "Attempting to fail task externally ",
    "Triggering cancellation of task code ",
    "Freeing task resources for ",
    "Ensuring all FileSystem streams are closed for task ",
];

/// The only one of its kind that a line names.
enum Sole<T> {
    Missing,
    One(T),
    Several,
}

impl<T: PartialEq> Sole<T> {
    fn add(&mut self, found: T) {
        match self {
            Self::Missing => *self = Self::One(found),
            Self::One(known) if *known == found => {}
            _ => *self = Self::Several,
        }
    }
}

pub(super) fn apply(event: &mut Event) {
    if !event.site.logger.starts_with(FLINK_LOGGERS) || event.site.logger.starts_with(REST_LOGGERS) {
        return;
    }
    let message = event.message;
    let line = &message[..memchr(b'\n', message.as_bytes()).unwrap_or(message.len())];
    let (mut job, mut execution, mut claim) = (Sole::Missing, Sole::Missing, None);
    for start in id_starts(line) {
        let (before, from_id) = line.split_at(start);
        let (id, after) = from_id.split_at(ID_LENGTH);
        if let Some((found, after)) = Execution::read(from_id) {
            let named = before.strip_suffix(" (").and_then(Task::read);
            // After `@` it is a partition's producer. A task's own thread says more than a bare id.
            if named.is_some() || (event.task.is_empty() && !before.ends_with('@')) {
                execution.add(found);
                let name = named.and_then(|task| task_name(task.name, after));
                let Execution { graph, vertex, .. } = found;
                let slot = slot_of_task(after);
                claim = claim.or(name.map(|name| Claim::VertexName { graph, vertex, name, slot }));
            }
        } else if let Some(name) = job_name(before, after) {
            job.add(id);
            claim = claim.or(Some(Claim::JobName { job: id, name }));
        } else if is_job(before, after) {
            job.add(id);
            claim = claim.or_else(|| job_claim(event, before, id, after));
        }
    }
    if let (Sole::One(id), None) = (&job, event.owner) {
        set_job(event, id);
    }
    if let Sole::One(execution) = execution {
        place_on(event, execution);
    }
    let is_ambiguous = matches!(job, Sole::Several) || matches!(execution, Sole::Several);
    event.claim = claim.filter(|_| !is_ambiguous);
}

fn place_on<'a>(event: &mut Event<'a>, execution: Execution<'a>) {
    event.owner.get_or_insert(Owner::Graph(execution.graph));
    if !matches!(event.place, Place::Node(_)) {
        event.place = Place::Vertex { id: execution.vertex, operator: None };
    }
    event.origin.subtask = Some(execution.subtask);
    event.origin.attempt = Some(execution.attempt);
}

/// Only a known phrase tells where the sentence ends and the name begins.
fn task_name<'a>(up_to_name_end: &'a str, after_id: &str) -> Option<&'a str> {
    if after_id.starts_with(") switched from ") {
        return Some(up_to_name_end);
    }
    NAMED_TASK_PHRASES.iter().find_map(|phrase| up_to_name_end.strip_prefix(phrase))
}

fn job_name<'a>(before: &'a str, after: &str) -> Option<&'a str> {
    let between = |(start, end): &(&str, &str)| before.strip_suffix(end)?.strip_prefix(start);
    match after.strip_prefix(')')? {
        rest if rest.starts_with(" switched from state ") => between(&("Job ", " (")),
        _ => NAMED_JOB_PHRASES.iter().find_map(between),
    }
}

fn is_job(before: &str, after: &str) -> bool {
    let after_name = || before.strip_suffix("' (")?.rsplit_once('\'');
    let ends_strategy = || after == ")." && STRATEGY_PHRASES.iter().any(|start| before.starts_with(start));
    // A list of several is no one job's.
    (JOB_LABELS.iter().any(|label| before.ends_with(label))
        && !(before.ends_with('[') && after.starts_with(',')))
        || after_name().is_some_and(|(before_name, _)| before_name.ends_with("job "))
        || (before.ends_with(" (") && (ends_strategy() || before.contains(SINGLE_JOB_APPLICATION)))
        || (before.ends_with("/jobs/") && after.starts_with("/checkpoints"))
        || (before.starts_with("Downloading ") && after.starts_with(BLOB_FOLDER))
}

/// The allocation id that `Received task` ends with.
fn slot_of_task(after_execution: &str) -> Option<&str> {
    let slot = after_execution.strip_prefix("), deploy into slot with allocation id ")?.get(..ID_LENGTH)?;
    super::is_id(slot.as_bytes()).then_some(slot)
}

fn job_claim<'a>(event: &Event, before: &'a str, job: &'a str, after: &str) -> Option<Claim<'a>> {
    if before == "Job " && after == " is submitted." {
        return (event.place == Place::Node(BUILD_NODE)).then_some(Claim::Submitted { job });
    }
    if let Some(request) = before.strip_prefix("Receive slot request ") {
        return Some(Claim::SlotOfJob { slot: request.strip_suffix(" for job ")?, job });
    }
    let graph = before.strip_prefix("Created execution graph ")?.strip_suffix(" for job ")?;
    super::is_id(graph.as_bytes()).then_some(Claim::GraphOfJob { graph, job })
}
