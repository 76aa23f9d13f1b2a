//! A job's failed checkpoints, grouped where they come in a row.

use std::collections::HashSet;

use logvane_model::{CheckpointTrouble, FailedCheckpoint, GoodCheckpoint};

/// Each list has the oldest first.
#[derive(Debug, Default)]
pub struct Checkpoints {
    pub failed: Vec<FailedCheckpoint>,
    pub troubles: Vec<CheckpointTrouble>,
    pub last_good: Option<GoodCheckpoint>,
    failed_ids: HashSet<u64>,
}

impl Checkpoints {
    pub fn note_completed(&mut self, checkpoint: GoodCheckpoint) {
        if let Some(trouble) = self.troubles.last_mut().filter(|trouble| trouble.last.id < checkpoint.id) {
            trouble.recovered.get_or_insert(checkpoint);
        }
        self.last_good = Some(checkpoint);
    }

    /// One that only `follows_a_stop` is no trouble of its own.
    pub fn note_failed(&mut self, checkpoint: FailedCheckpoint, follows_a_stop: bool) {
        if !self.failed_ids.insert(checkpoint.id) {
            return;
        }
        self.failed.push(checkpoint.clone());
        match self.troubles.last_mut().filter(|trouble| trouble.recovered.is_none()) {
            _ if follows_a_stop => {}
            Some(trouble) => (trouble.last, trouble.count) = (checkpoint, trouble.count + 1),
            None => {
                let first = checkpoint.clone();
                self.troubles.push(CheckpointTrouble { first, last: checkpoint, count: 1, recovered: None });
            }
        }
    }
}
