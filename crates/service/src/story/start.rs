//! Follows one start of a job's tasks, to tell when every one of them ran.

use logvane_model::Time;
use logvane_parse::TaskStep;

#[derive(Clone, Debug, Default)]
pub struct Start {
    /// When it was first seen to be under way.
    pub since: Option<Time>,
    /// The steps of this attempt and of earlier ones are late news of what came before.
    failed_attempt: Option<u32>,
    begun: u32,
    running: u32,
    last_running: Option<Time>,
}

impl Start {
    pub fn after(failed_attempt: Option<u32>) -> Self {
        Self { failed_attempt, ..Self::default() }
    }

    pub fn note_begun(&mut self, time: Time) {
        self.since.get_or_insert(time);
    }

    pub fn note_tasks(&mut self, time: Time, step: TaskStep, attempt: Option<u32>, count: u32) {
        let is_new_attempt = self.failed_attempt.is_none() || attempt > self.failed_attempt;
        match step {
            TaskStep::Begun => self.begun += count,
            TaskStep::Running if self.since.is_some() || is_new_attempt => {
                (self.running, self.last_running) = (self.running + count, Some(time));
            }
            _ => return,
        }
        self.note_begun(time);
    }

    /// When the last task ran, once as many have as were begun.
    pub fn surely_done(&self) -> Option<Time> {
        self.last_running.filter(|_| self.begun > 0 && self.running >= self.begun)
    }

    /// The same, where the logs do not say how many were begun and nothing more is to come.
    pub fn likely_done(&self) -> Option<Time> {
        self.last_running.filter(|_| self.running >= self.begun)
    }

    pub fn surely_lacks_tasks(&self) -> bool {
        self.running < self.begun
    }
}
