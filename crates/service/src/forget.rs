//! Removing an instance or a source for good.

use logvane_model::{Error, Forgotten, Owner, Result, SourceId};
use logvane_store::{FactKey, OwnerScope, Search, Source};

use crate::{
    Caller, Core, Right, Service,
    facts::{JobEvent, JobPlan, RunError, RunFact, RunGraph, SeenJob, job_key},
    instances::Entry,
};

impl Service {
    /// With `dry_run` it only counts what would go.
    pub async fn forget_instance(&self, caller: &Caller, id: &str, dry_run: bool) -> Result<Forgotten> {
        caller.require(Right::Operate)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            core.fresh_index()?;
            let (_, entry) = core.find_instance(&id)?;
            let owners: Vec<Owner> = entry.owners.iter().map(|(owner, _)| owner.clone()).collect();
            let directories =
                owners.iter().map(|owner| core.store.directory(owner)).collect::<Result<Vec<_>, _>>()?;
            if directories.iter().any(|directory| directory.is_in_flume_table()) {
                return Err(Error::invalid(format!(
                    "{id} has rows in the Flume table, which Logvane never changes; \
                     delete the rows that start with `{id}.` there first"
                )));
            }
            let forgotten =
                core.would_forget(&Search::of(directories.iter().map(OwnerScope::whole).collect()))?;
            if !dry_run {
                core.forget_facts(&entry)?;
                core.store.forget_owners(&owners)?;
                core.forgot()?;
            }
            Ok(forgotten)
        })
        .await
    }

    pub async fn forget_source(&self, caller: &Caller, source: SourceId, dry_run: bool) -> Result<Forgotten> {
        caller.require(Right::Operate)?;
        self.blocking(move |core| {
            if core.store.catalog().get::<Source>(&FactKey::ALL.number(source.0))?.is_none() {
                return Err(Error::not_found(format!(
                    "no source has the id {source}; `logvane sources` lists them"
                )));
            }
            let positions = Some([(source, 0..u64::MAX)].into());
            let forgotten =
                core.would_forget(&Search { positions, ..Search::of(core.store.everything()?) })?;
            if !dry_run {
                core.store.forget_source(source)?;
                core.forgot()?;
            }
            Ok(forgotten)
        })
        .await
    }
}

impl Core {
    /// Removes what Flink and a platform said about an instance. A job that still runs stays listed.
    pub(crate) fn forget_facts(&self, entry: &Entry) -> Result<()> {
        let catalog = self.store.catalog();
        let is_over = |job: &&SeenJob| job.state.is_final() || self.clusters.job_page(job).is_none();
        for job in entry.seen_jobs.iter().filter(is_over) {
            catalog.remove::<JobPlan>(&job_key(&job.cluster, &job.id), |_| true)?;
            catalog.remove::<JobEvent>(&job_key(&job.cluster, &job.id), |_| true)?;
            catalog.remove::<SeenJob>(&job_key(&job.cluster, &job.id), |_| true)?;
        }
        if let Some(run) = &entry.run {
            catalog.remove::<RunFact>(&FactKey::of(run), |_| true)?;
            catalog.remove::<RunGraph>(&FactKey::of(run), |_| true)?;
            catalog.remove::<RunError>(&FactKey::of(run), |_| true)?;
        }
        self.forget_switches(entry)
    }

    /// Drops what is kept in memory about removed records.
    pub(crate) fn forgot(&self) -> Result<()> {
        self.counts.clear();
        self.occurrences.clear();
        self.progress.clear();
        self.fresh_index().map(drop)
    }

    fn would_forget(&self, search: &Search) -> Result<Forgotten> {
        Ok(Forgotten { records: self.store.tally(search, None, 0)?.total().total() })
    }
}
