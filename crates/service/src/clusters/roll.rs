//! Remembers when a cluster last confirmed each job, without a write for each job and poll.

use std::collections::BTreeMap;

use logvane_flink::JobSummary;
use logvane_model::{Result, Time};
use logvane_store::FactKey;

use super::watcher::Watcher;
use crate::{
    Core,
    facts::{Roll, SeenJob, job_key},
};

const STORE_EVERY_MILLIS: i64 = 60_000;

/// The latest roll, and the time of the one that is stored.
pub(super) struct KeptRoll {
    roll: Roll,
    stored: Time,
}

impl Watcher {
    pub async fn call_roll(&mut self, listed: &[JobSummary], time: Time) -> Result<()> {
        let unended = listed.iter().filter(|job| !job.state.is_final());
        let jobs = BTreeMap::from_iter(unended.map(|job| (job.id.clone(), job.started)));
        if let Some(kept) = &mut self.roll
            && kept.roll.jobs == jobs
            && (jobs.is_empty() || time < kept.stored.plus_millis(STORE_EVERY_MILLIS))
        {
            kept.roll.time = time;
            return Ok(());
        }
        let roll = Roll { cluster: self.cluster.clone(), time, jobs };
        let (before, new) = (self.roll.as_ref().map(|kept| kept.roll.clone()), roll.clone());
        self.service.blocking(move |core| core.store_roll(before, &new)).await?;
        self.roll = Some(KeptRoll { roll, stored: time });
        Ok(())
    }

    /// For when the cluster has stopped answering, so that its last answer outlasts a restart.
    pub async fn store_last_roll(&mut self) -> Result<()> {
        let Some(kept) = self.roll.as_mut().filter(|kept| kept.stored < kept.roll.time) else {
            return Ok(());
        };
        let roll = kept.roll.clone();
        self.service.blocking(move |core| Ok(core.store.catalog().put(&roll)?)).await?;
        kept.stored = kept.roll.time;
        Ok(())
    }
}

impl Core {
    /// A job that leaves the roll takes the time of the last one that had it.
    fn store_roll(&self, before: Option<Roll>, roll: &Roll) -> Result<()> {
        let catalog = self.store.catalog();
        let before = if before.is_some() { before } else { catalog.get(&FactKey::of(&roll.cluster))? };
        if let Some(before) = before {
            for (id, started) in
                before.jobs.iter().filter(|(id, started)| roll.jobs.get(*id) != Some(started))
            {
                let rows = catalog.list::<SeenJob>(&job_key(&roll.cluster, id))?.into_iter();
                let last = rows.filter(|row| row.started == *started).max_by_key(|row| row.seen);
                if let Some(row) = last.filter(|row| !row.state.is_final() && row.seen < before.time) {
                    catalog.put(&SeenJob { seen: before.time, ..row })?;
                }
            }
        }
        Ok(catalog.put(roll)?)
    }
}
