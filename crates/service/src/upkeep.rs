//! A server's chores: merging small blocks, and dropping what has outlived the retention.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{Owner, Result, Time};
use logvane_store::{FactKey, Link, MergeRules, Progress};

use crate::{Core, Service};

const MERGE_EVERY: Duration = Duration::from_secs(10);
const EXPIRE_EVERY: Duration = Duration::from_secs(600);

impl Service {
    pub(crate) async fn keep_tidy(self, retention: Option<Duration>) {
        let (mut reviewed, mut expired) = (false, None::<Instant>);
        loop {
            let prunes = expired.is_none_or(|last| last.elapsed() >= EXPIRE_EVERY);
            let due = retention.filter(|_| prunes);
            let round = move |core: &Arc<Core>| {
                due.map(|retention| core.expire(retention)).transpose()?;
                if prunes {
                    core.prune_switchboard()?;
                }
                if !reviewed {
                    core.store.review_all_for_merging()?;
                }
                Ok(core.store.merge(&MergeRules::default(), || core.stopping.is_cancelled())?)
            };
            match self.blocking(round).await {
                Ok(()) => (reviewed, expired) = (true, prunes.then(Instant::now).or(expired)),
                Err(error) => tracing::warn!("merging and retention wait for the store: {error}"),
            }
            tokio::time::sleep(MERGE_EVERY).await;
        }
    }
}

impl Core {
    fn expire(&self, retention: Duration) -> Result<()> {
        let cutoff = Time::now().plus_millis(-i64::try_from(retention.as_millis()).unwrap_or(i64::MAX));
        self.store.expire(cutoff)?;
        let catalog = self.store.catalog();
        catalog.remove(&FactKey::ALL, |link| matches!(link, Link::Launch { time, .. } if *time < cutoff))?;
        // Every follower is sent a mark for each source, so those with nothing left must go.
        catalog.remove(&FactKey::ALL, |progress: &Progress| {
            progress.days.keys().all(|day| *day < cutoff.day())
        })?;
        let with_records: std::collections::HashSet<Owner> =
            self.store.owners_and_links()?.0.into_iter().map(|known| known.owner).collect();
        for entry in self.fresh_index()?.entries() {
            // A job that Flink still lists stays, however quiet.
            let last_heard = match entry.leading_job() {
                Some(job) if self.clusters.job_page(job).is_some() => continue,
                Some(job) => job.ended.or(Some(job.seen)),
                None => entry.started,
            };
            let is_empty = !entry.owners.iter().any(|(owner, _)| with_records.contains(owner));
            if is_empty && last_heard.is_none_or(|time| time < cutoff) {
                self.forget_facts(entry)?;
                self.store
                    .remove_links(&entry.owners.iter().map(|(owner, _)| owner.clone()).collect::<Vec<_>>())?;
            }
        }
        self.forgot()
    }
}
