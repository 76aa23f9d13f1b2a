//! Decides a deploy's outcome, and claims no more than its evidence holds.

use logvane_model::{Deploy, JobState, Outcome, Step, StepKind, StepState, Time};
use logvane_parse::failure_in;

use super::evidence::{Dossier, Testimony};

/// A job that is going to follow a logged exception does so within this time.
const SETTLE_MILLIS: i64 = 3000;
/// The log and the caller report one failure within this time.
const ONE_TRY_MILLIS: i64 = 10_000;
/// A job whose tasks have stopped this often, each time within seconds, has not come up.
const CRASH_LOOP_STOPS: usize = 3;
/// A client that waits for its job ends with one of these when the job does, however long it ran.
const JOB_ENDINGS: [&str; 2] = ["JobExecutionException", "JobCancellationException"];
/// A deploy that has been silent for this long is no longer said to be under way.
const SILENCE_MILLIS: i64 = 15 * 60_000;

impl Dossier {
    pub fn verdict(mut self) -> Deploy {
        // A run id can be used again, and only the last try counts.
        let last_failed = self.failures.iter().map(|failure| failure.time.plus_millis(-ONE_TRY_MILLIS)).max();
        let last_try = self.accepted.flatten().max(self.last_accepted).max(last_failed);
        self.failures.retain(|failure| Some(failure.time) >= last_try);
        let (outcome, testimony) = self.outcome();
        let failure = testimony.map(|testimony| failure_in(&testimony.text));
        // Flink's one-line reply says only that it failed.
        let failure = failure.filter(|failure| {
            !failure.headline.is_empty()
                && (failure.advice.is_some() || !failure.headline.ends_with("Could not execute application."))
        });

        let has_failed = matches!(outcome, Outcome::Failed | Outcome::LikelyFailed);
        let steps = self.steps(outcome, has_failed);
        Deploy {
            started: steps.iter().filter_map(|step| step.time).chain(self.deploy.started).min(),
            cause_is_missing: has_failed && failure.is_none(),
            evidence: testimony.map(|testimony| testimony.evidence),
            outcome,
            steps,
            failure,
            ..self.deploy.clone()
        }
    }

    fn outcome(&self) -> (Outcome, Option<&Testimony>) {
        let silent_for =
            |millis: i64| self.last_heard.is_some_and(|time| time < Time::now().plus_millis(-millis));
        let has_begun = self.submitted.is_some() || self.building.is_some();
        let stated = self.failures.first();
        let traced = stated.filter(|failure| logvane_parse::has_stack(&failure.text));
        let has_crashed =
            self.early_stops >= if self.job_state == Some(JobState::Failed) { 1 } else { CRASH_LOOP_STOPS };
        let main_threw =
            traced.filter(|failure| !JOB_ENDINGS.iter().any(|class| failure.text.contains(class)));
        match self.job_state {
            _ if self.has_run && main_threw.is_some() => (Outcome::Failed, main_threw),
            _ if self.has_run && !has_crashed => (Outcome::Succeeded, None),
            Some(JobState::Failed) => (Outcome::Failed, self.setback.as_ref().or(stated)),
            Some(JobState::Canceled) => (Outcome::Cancelled, self.setback.as_ref()),
            _ if self.is_watched => (Outcome::UnderWay, self.setback.as_ref()),
            _ if has_crashed => (Outcome::LikelyFailed, self.setback.as_ref()),
            _ if stated.is_some() => (Outcome::Failed, traced.or(self.last_words.as_ref()).or(stated)),
            _ if self.accepted.is_some() => (Outcome::Submitted, self.setback.as_ref()),
            _ if self.last_words.is_some() && silent_for(SETTLE_MILLIS) => {
                (Outcome::LikelyFailed, self.last_words.as_ref())
            }
            _ if !has_begun => (Outcome::Awaited, None),
            _ if silent_for(SILENCE_MILLIS) => (Outcome::Unknown, None),
            _ => (Outcome::UnderWay, None),
        }
    }

    fn steps(&self, outcome: Outcome, has_failed: bool) -> Vec<Step> {
        let reached = match outcome {
            Outcome::Awaited => None,
            Outcome::Succeeded => Some(StepKind::Running),
            _ if self.has_run && self.early_stops > 0 => Some(StepKind::Running),
            Outcome::Failed if self.has_run => Some(StepKind::Building),
            _ if self.accepted.is_some() => Some(StepKind::Scheduling),
            _ if self.building.is_some() || has_failed => Some(StepKind::Building),
            _ => Some(StepKind::Submitted),
        };
        let step = |(kind, time): (StepKind, Option<Time>)| {
            let state = match Some(kind).cmp(&reached) {
                std::cmp::Ordering::Greater => StepState::NotReached,
                std::cmp::Ordering::Equal if has_failed => StepState::Failed,
                std::cmp::Ordering::Equal if outcome != Outcome::Succeeded => StepState::Current,
                _ => StepState::Done,
            };
            Step { kind, state, time: time.filter(|_| state != StepState::NotReached) }
        };
        let times = [
            (StepKind::Submitted, self.submitted.or(self.building)),
            (StepKind::Building, self.building),
            (StepKind::Scheduling, self.accepted.flatten()),
            (StepKind::Running, self.ran),
        ];
        times.map(step).into()
    }
}
