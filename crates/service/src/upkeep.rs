//! A server's chores: merging small blocks, and dropping what it does not keep.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_store::MergeRules;
use parking_lot::Mutex;

use crate::{Core, Service, retention::Keeper};

const MERGE_EVERY: Duration = Duration::from_secs(10);
const PRUNE_EVERY: Duration = Duration::from_secs(600);
/// The store can outgrow `--max-disk` by what arrives in this time.
const TEND_EVERY: Duration = Duration::from_secs(1);

impl Service {
    pub(crate) async fn keep_tidy(self) {
        let (mut reviewed, mut pruned) = (false, None::<Instant>);
        loop {
            let prunes = pruned.is_none_or(|last| last.elapsed() >= PRUNE_EVERY);
            let round = move |core: &Arc<Core>| {
                if prunes {
                    core.prune_switchboard()?;
                }
                if !reviewed {
                    core.store.review_all_for_merging()?;
                }
                Ok(core.store.merge(&MergeRules::default(), || core.stopping.is_cancelled())?)
            };
            match self.blocking(round).await {
                Ok(()) => (reviewed, pruned) = (true, prunes.then(Instant::now).or(pruned)),
                Err(error) => tracing::warn!("merging waits for the store: {error}"),
            }
            tokio::time::sleep(MERGE_EVERY).await;
        }
    }

    /// It is a task of its own, so that a long merge does not let the store outgrow its limit.
    pub(crate) async fn keep_bounded(self, keeper: Keeper) {
        let keeper = Arc::new(Mutex::new(keeper));
        loop {
            let keeper = keeper.clone();
            let outcome = self.blocking(move |core| keeper.lock().tend(core)).await;
            if let Err(error) = &outcome {
                tracing::warn!("retention waits for the store: {error}");
            }
            tokio::time::sleep(if outcome.is_ok() { TEND_EVERY } else { MERGE_EVERY }).await;
        }
    }
}
