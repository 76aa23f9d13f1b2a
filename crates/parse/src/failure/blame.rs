//! Whether a task failed by its own fault, or because a process went away.

use logvane_model::{Advice, Failure};
use serde::{Deserialize, Serialize};

use crate::lifecycle::lost_task_manager;

/// What Flink says when a task's own TaskManager is gone.
const OWN_PROCESS_PHRASES: [&str; 2] = ["The TaskExecutor is shutting down", "the recipient is unreachable"];
const JOB_MANAGER_PHRASES: [&str; 3] =
    ["JobManager responsible for", "Job leader for job id", "The heartbeat of JobManager with id"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blame {
    #[default]
    Itself,
    /// By its id.
    TaskManager(String),
    /// The TaskManager that it ran on, which the exception does not name.
    ItsTaskManager,
    JobManager,
    /// No TaskManager had room for it.
    NoSlots,
}

impl Blame {
    pub fn of(failure: &Failure) -> Self {
        let messages = || failure.causes.iter().map(|cause| cause.message.as_str());
        let says = |phrases: &[&str]| messages().any(|message| phrases.iter().any(|it| message.contains(it)));
        match messages().find_map(lost_task_manager) {
            Some(id) => Self::TaskManager(id.into()),
            None if says(&OWN_PROCESS_PHRASES) => Self::ItsTaskManager,
            None if says(&JOB_MANAGER_PHRASES) => Self::JobManager,
            None if failure.advice == Some(Advice::NoSlots) => Self::NoSlots,
            None => Self::Itself,
        }
    }

    pub fn keeps_tasks_from_starting(&self) -> bool {
        matches!(self, Self::ItsTaskManager | Self::NoSlots)
    }
}

/// Whether Flink throws this only because tasks are being stopped for another reason.
pub fn follows_from_a_stop(failure: &Failure) -> bool {
    let classes = [".TaskNotRunningException", ".CancellationException", ".CancelTaskException"];
    let phrases = ["Checkpoint Coordinator is suspending", "CheckpointCoordinator shutdown"];
    failure.causes.last().is_some_and(|root| {
        classes.iter().any(|class| root.class.ends_with(class))
            || phrases.iter().any(|phrase| root.message.contains(phrase))
    })
}
