//! Where an event says that it belongs: from its MDC, its thread's name and Flink's own phrases.

mod ids;
mod phrases;
mod thread;

use logvane_model::{Owner, Place, Stream, limits::NAME_BYTES};

pub(crate) use ids::{ID_LENGTH, is_id};

use crate::{Claim, Event, Site};

pub(crate) const WHERE_KEY: &str = "where";
pub(crate) const SUBTASK_KEY: &str = "subTaskIndex";
pub(crate) const JOB_KEY: &str = "flink-job-id";
const COLLECT_KEY: &str = "collect_log";

/// Takes one MDC entry. A value that cannot be what its key says stays an ordinary entry.
pub(crate) fn add_mdc<'a>(event: &mut Event<'a>, key: &'a str, value: &'a str) {
    match key {
        COLLECT_KEY => return,
        WHERE_KEY | SUBTASK_KEY | JOB_KEY if value.is_empty() => return,
        WHERE_KEY => {
            let fits = |(run, node): (&str, &str)| run.len().max(node.len()) <= NAME_BYTES;
            let has_ids = value.rsplit_once('.').is_some_and(fits);
            if let Some(stream) = Stream::from_where(value).filter(|_| has_ids) {
                (event.owner, event.place) = (Some(stream.owner), stream.place);
                return;
            }
        }
        SUBTASK_KEY => {
            if let Ok(from_one) = value.parse::<u32>() {
                event.origin.subtask = from_one.checked_sub(1);
                return;
            }
        }
        JOB_KEY if value.len() <= NAME_BYTES => return set_job(event, value),
        _ => {}
    }
    event.origin.mdc.push((key, value));
}

fn set_job<'a>(event: &mut Event<'a>, id: &'a str) {
    event.origin.job = id;
    event.owner.get_or_insert(Owner::Job { id, cluster: None });
}

/// Fills in what the MDC left open. `thread` is empty unless the thread's whole name is known.
pub(crate) fn complete<'a>(event: &mut Event<'a>, thread: &'a str) {
    if let Some(task) = thread::task_of(thread) {
        event.task = task.name;
        event.origin.subtask.get_or_insert(task.subtask);
        event.origin.attempt = task.attempt;
        if event.place == Place::Nowhere {
            event.place = Place::Task(task.name);
        }
    }
    phrases::apply(event);
}

/// The id of the one job that a line of Flink's names, and its name if the line gives that too.
pub fn job_named_in<'a>(logger: &'a str, message: &'a str) -> Option<(&'a str, Option<&'a str>)> {
    let mut event = Event { site: Site { logger, ..Site::default() }, message, ..Event::default() };
    phrases::apply(&mut event);
    let Some(Owner::Job { id, .. }) = event.owner else { return None };
    Some((id, if let Some(Claim::JobName { name, .. }) = event.claim { Some(name) } else { None }))
}
