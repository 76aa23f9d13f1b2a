//! What Flink's own lines say has happened to a job.

use logvane_model::JobState;
use serde::{Deserialize, Serialize};

/// What all the loggers of these lines start with.
pub const RUNTIME_LOGGERS: &str = "org.apache.flink.runtime.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifecycle<'a> {
    /// The dispatcher took a new submission.
    Submitted,
    /// A JobManager took the job over from another, through high availability.
    Recovered,
    /// A final state is the job's end. The adaptive scheduler's cancelling for a restart is left out.
    State(JobState),
    Task(TaskChange<'a>),
    /// The job as a whole failed, as when checkpoints keep failing. The line has the exception.
    JobFailure,
    CheckpointCompleted(u64),
    /// The reason is that of the line's exception.
    CheckpointFailed(u64),
    /// The checkpoint with this id is a savepoint.
    SavepointBegun(u64),
    Restored {
        checkpoint: u64,
        is_savepoint: bool,
        path: Option<&'a str>,
    },
    TaskManagerLost(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskChange<'a> {
    pub chain: &'a str,
    /// Counted from 0.
    pub subtask: u32,
    pub parallelism: u32,
    pub step: TaskStep,
    pub witness: Witness,
    /// Where it failed, if the JobManager says.
    pub task_manager: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TaskStep {
    /// A new attempt was made. It does not run yet.
    Begun,
    Running,
    Cancelled,
    Failed,
}

/// Who reports a change. Both log most of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Witness {
    JobManager,
    TaskManager,
}

impl<'a> Lifecycle<'a> {
    pub fn of(logger: &str, message: &'a str) -> Option<Self> {
        let class = logger.strip_prefix(RUNTIME_LOGGERS)?.rsplit('.').next()?;
        let line = message.lines().next()?.trim_end();
        match class {
            "ExecutionGraph" => job_change(line).or_else(|| task_change(line, Witness::JobManager)),
            "Task" => task_change(line, Witness::TaskManager),
            "CheckpointCoordinator" => checkpoint_step(line),
            "CheckpointFailureManager" => {
                let starts = ["Failed to trigger or complete checkpoint ", "Failed to trigger checkpoint "];
                starts.iter().find_map(|start| number_after(line, start)).map(Self::CheckpointFailed)
            }
            "JobMaster" if line == "Trying to recover from a global failure." => Some(Self::JobFailure),
            "JobMaster" => {
                let reason = line.strip_prefix("Disconnect TaskExecutor ")?.split_once(" because: ")?.1;
                lost_task_manager(reason).map(Self::TaskManagerLost)
            }
            "AdaptiveScheduler" => {
                matches!(line, "Restarting job." | "Failing job.").then_some(Self::JobFailure)
            }
            "DefaultJobGraphStore" | "DefaultExecutionPlanStore" => {
                line.starts_with("Recovered ").then_some(Self::Recovered)
            }
            _ if class.ends_with("Dispatcher") => dispatcher_step(line),
            _ => None,
        }
    }
}

/// The TaskManager that a message says is gone, by its id.
pub fn lost_task_manager(message: &str) -> Option<&str> {
    let by_heartbeat = || {
        let (_, from_id) = message.split_once("TaskManager with id ")?;
        let is_lost = from_id.contains("is no longer reachable") || from_id.contains("timed out");
        from_id.split([' ', '(']).next().filter(|_| is_lost)
    };
    // A healthy task that read from it fails long before the heartbeats are missed.
    let by_connection = || {
        let (before, _) = message.split_once("remote task manager was lost")?;
        let address = before.split('\'').nth(1)?;
        let id = address.split_once(" [ ").and_then(|(_, rest)| rest.split([' ', '(']).next());
        id.or(Some(address))
    };
    by_heartbeat().or_else(by_connection)
}

fn dispatcher_step(line: &str) -> Option<Lifecycle<'_>> {
    if line.starts_with("Submitting job ") {
        return Some(Lifecycle::Submitted);
    }
    let (_, state) = line.strip_prefix("Job ")?.split_once(" terminal state ")?;
    job_state(state).map(Lifecycle::State)
}

fn job_change(line: &str) -> Option<Lifecycle<'_>> {
    let (_, states) = line.strip_prefix("Job ")?.rsplit_once(") switched from state ")?;
    let state = job_state(states.split_once(" to ")?.1)?;
    // Only the dispatcher's word tells a user's cancelling from the scheduler's.
    (!matches!(state, JobState::Cancelling | JobState::Canceled)).then_some(Lifecycle::State(state))
}

fn job_state(text: &str) -> Option<JobState> {
    use JobState::*;
    let name = text.trim_end_matches('.');
    let states = [Created, Running, Failing, Failed, Cancelling, Canceled, Finished, Restarting, Suspended];
    states.into_iter().find(|state| state.name() == name)
}

/// Reads `weigh (1/2)#0 (<id>) switched from RUNNING to FAILED on tm-1 @ host (dataPort=4001).`
fn task_change(line: &str, witness: Witness) -> Option<Lifecycle<'_>> {
    let (task, states) = line.rsplit_once(") switched from ")?;
    let (from, rest) = states.split_once(" to ")?;
    let step = match (from, rest.split([' ', '.']).next()?) {
        (_, "FAILED") => TaskStep::Failed,
        (_, "CANCELED") => TaskStep::Cancelled,
        (_, "RUNNING") => TaskStep::Running,
        ("CREATED", "SCHEDULED" | "DEPLOYING") => TaskStep::Begun,
        _ => return None,
    };
    let (chain, numbers) = task.rsplit_once(" (")?.0.rsplit_once(" (")?;
    let (from_one, parallelism) = numbers.split_once(')')?.0.split_once('/')?;
    let host = rest.strip_prefix("FAILED on ").and_then(|rest| rest.split_once(" @ "));
    Some(Lifecycle::Task(TaskChange {
        chain,
        subtask: from_one.parse::<u32>().ok()?.checked_sub(1)?,
        parallelism: parallelism.parse().ok()?,
        step,
        witness,
        task_manager: host.and_then(|(id, _)| id.split('(').next()),
    }))
}

fn checkpoint_step(line: &str) -> Option<Lifecycle<'_>> {
    if let Some(id) = number_after(line, "Completed checkpoint ") {
        return Some(Lifecycle::CheckpointCompleted(id));
    }
    if let Some(id) = number_after(line, "Triggering checkpoint ") {
        let is_savepoint = line.contains("(type=SavepointType") || line.contains("(type=SAVEPOINT");
        return is_savepoint.then_some(Lifecycle::SavepointBegun(id));
    }
    let (_, source) = line.strip_prefix("Restoring job ")?.split_once(" from ")?;
    let savepoint = number_after(source, "Savepoint ");
    Some(Lifecycle::Restored {
        checkpoint: savepoint.or_else(|| number_after(source, "Checkpoint "))?,
        is_savepoint: savepoint.is_some(),
        path: source.split_once(" located at ").and_then(|(_, path)| path.strip_suffix('.')),
    })
}

fn number_after(line: &str, start: &str) -> Option<u64> {
    line.strip_prefix(start)?.split(' ').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<'a>(class: &str, message: &'a str) -> Option<Lifecycle<'a>> {
        Lifecycle::of(&format!("{RUNTIME_LOGGERS}any.{class}"), message)
    }

    #[test]
    fn only_the_dispatcher_says_that_a_job_was_cancelled() {
        assert_eq!(read("ExecutionGraph", "Job a (1f) switched from state CANCELLING to CANCELED."), None);
        assert_eq!(
            read("MiniDispatcher", "Job 1f reached terminal state CANCELED."),
            Some(Lifecycle::State(JobState::Canceled))
        );
    }

    #[test]
    fn a_chain_can_have_any_name() {
        let line =
            "Job (x) to (1/9) (2/3) (1f) switched from DEPLOYING to FAILED on tm-1(host:1) @ a (dataPort=1).";
        let Some(Lifecycle::Task(change)) = read("ExecutionGraph", line) else { panic!() };
        assert_eq!(
            (change.chain, change.subtask, change.parallelism, change.step, change.task_manager),
            ("Job (x) to (1/9)", 1, 3, TaskStep::Failed, Some("tm-1"))
        );
    }

    #[test]
    fn a_lost_task_manager_is_named_by_its_id_or_else_its_address() {
        let closed = |peer: &str| {
            format!(
                "Connection unexpectedly closed by remote task manager '{peer}'. \
                 This might indicate that the remote task manager was lost."
            )
        };
        assert_eq!(lost_task_manager(&closed("h/10.0.0.1:35305 [ tm-2 ] ")), Some("tm-2"));
        assert_eq!(lost_task_manager(&closed("h/10.0.0.1:35305")), Some("h/10.0.0.1:35305"));
        assert_eq!(lost_task_manager("Heartbeat of TaskManager with id c_1(h:8041) timed out."), Some("c_1"));
        assert_eq!(lost_task_manager("Registering TaskManager with id tm-2"), None);
    }
}
