//! Follows a running job's checkpoints. Flink lists only the last ten, and no change of state tells of them.

use std::time::{Duration, Instant};

use logvane_flink::{Checkpoints, JobSummary, Restore};
use logvane_model::Result;
use logvane_store::{Fact, FactKey};

use super::watcher::Watcher;
use crate::facts::Happening;

/// Flink is asked once in this many checkpoints, which leaves room for its cache and for a late poll.
const CHECKPOINTS_PER_LOOK: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// When to look at one job's checkpoints again.
pub(super) struct CheckpointWatch {
    began: Instant,
    due: Instant,
    /// The events of the last look, which are not offered to the store again.
    stored: Vec<FactKey>,
}

impl CheckpointWatch {
    pub fn new() -> Self {
        Self { began: Instant::now(), due: Instant::now(), stored: Vec::new() }
    }

    pub fn is_due(&self) -> bool {
        self.due <= Instant::now()
    }

    fn wait_after(&mut self, checkpoints: Option<&Checkpoints>) {
        let wait = match checkpoints.and_then(|checkpoints| checkpoints.interval_millis) {
            Some(millis) => Duration::from_millis(millis.max(0) as u64).saturating_mul(CHECKPOINTS_PER_LOOK),
            // With no two checkpoints so far, they are no closer together than this.
            None => self.began.elapsed() / 2,
        };
        self.due = Instant::now() + wait.min(LONGEST_WAIT);
    }
}

impl Watcher {
    /// Stores what is new. `None` if Flink did not say.
    pub async fn look_at_checkpoints(
        &self,
        job: &JobSummary,
        watch: &mut CheckpointWatch,
    ) -> Result<Option<Checkpoints>> {
        let checkpoints = self.client.checkpoints(&job.id).await.ok();
        watch.wait_after(checkpoints.as_ref());
        let Some(checkpoints) = checkpoints else { return Ok(None) };
        let mut events = self.events_of(job, happenings_in(checkpoints.clone()));
        let listed = events.iter().map(Fact::key).collect();
        events.retain(|event| !watch.stored.contains(&event.key()));
        if !events.is_empty() {
            self.service.blocking(move |core| core.store_new_events(events)).await?;
        }
        watch.stored = listed;
        Ok(Some(checkpoints))
    }
}

fn happenings_in(checkpoints: Checkpoints) -> Vec<Happening> {
    let Checkpoints { failed, first_after_failures, savepoints, restore, .. } = checkpoints;
    let mut happenings = Vec::from_iter(failed.into_iter().map(Happening::CheckpointFailed));
    happenings.extend(first_after_failures.into_iter().map(Happening::CheckpointCompleted));
    happenings.extend(savepoints.into_iter().map(|(time, path)| Happening::Savepoint { time, path }));
    if let Some(Restore { time, checkpoint, is_savepoint, path, .. }) = restore {
        happenings.push(Happening::Restored { time, checkpoint, is_savepoint, path });
    }
    happenings
}
