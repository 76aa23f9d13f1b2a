//! A server's chores: merging small blocks, making digests, and dropping what it does not keep.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::Result;
use logvane_store::{Cancel, DigestRules, MergeRules, OwnerScope, Search};
use parking_lot::Mutex;

use crate::{Core, Service, retention::Keeper};

const MERGE_EVERY: Duration = Duration::from_secs(10);
const DIGEST_EVERY: Duration = Duration::from_secs(30);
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
                    core.store.review_for_merging()?;
                }
                core.store.merge(&MergeRules::default(), || core.stopping.is_cancelled())?;
                if prunes {
                    core.store.remember_merged()?;
                }
                Ok(())
            };
            match self.blocking(round).await {
                Ok(()) => (reviewed, pruned) = (true, prunes.then(Instant::now).or(pruned)),
                Err(error) => tracing::warn!("merging waits for the store: {error}"),
            }
            tokio::time::sleep(MERGE_EVERY).await;
        }
    }

    pub(crate) async fn keep_digested(self) {
        loop {
            let outcome = self.blocking(|core| core.make_digests(&DigestRules::default())).await;
            if let Err(error) = outcome {
                tracing::debug!("digests wait for the store: {error}");
            }
            tokio::time::sleep(DIGEST_EVERY).await;
        }
    }

    /// Makes now the digests that a server makes in the background.
    pub async fn make_digests(&self, rules: DigestRules) -> Result<()> {
        self.blocking(move |core| core.make_digests(&rules)).await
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

impl Core {
    fn make_digests(self: &Arc<Self>, rules: &DigestRules) -> Result<()> {
        let stopping = self.stopping.clone();
        let cancel = Cancel::when(move || stopping.is_cancelled());
        self.store.for_undigested_owners(rules, |owner| {
            let whole = OwnerScope::whole(&self.store.directory(owner)?);
            let mut spans = Vec::from_iter(self.index()?.sharing(owner).map(|entry| entry.span_of(owner)));
            if spans.is_empty() {
                spans.push(Search::ALL_TIME);
            }
            for span in spans {
                let scope = whole.clone().within(span);
                self.store.make_digests(&scope, rules, &cancel)?;
                self.store.note_older_boundaries(owner, &scope)?;
            }
            Ok(())
        })
    }
}
