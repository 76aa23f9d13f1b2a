//! Removing an instance or a source for good.

use logvane_model::{Error, Forgotten, Owner, Result, SourceId, Time};
use logvane_store::{Boundary, BoundaryKind, FactKey, Link, Search, Source};

use crate::{
    Caller, Core, Right, Service,
    facts::{JobEvent, JobPlan, JobSettings, RunError, RunFact, RunGraph, SeenJob, job_key},
    instances::{Deployed, Entry, Placement, Target, WatchedJob},
};

impl Service {
    /// With `dry_run` it only counts what would go.
    pub async fn forget_instance(&self, caller: &Caller, id: &str, dry_run: bool) -> Result<Forgotten> {
        caller.require(Right::Operate)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            core.fresh_index()?;
            let (_, entry) = core.find_instance(&id)?;
            let placement = Placement::load(&core.store, entry.clone())?;
            if placement.directories.iter().any(|directory| directory.is_in_flume_table()) {
                return Err(Error::invalid(format!(
                    "{id} has rows in the Flume table, which Logvane never changes; \
                     delete the rows that start with `{id}.` there first"
                )));
            }
            let forgotten = core.would_forget(&Search::of(placement.scope(&[Target::Instance])))?;
            if !dry_run {
                let (shared, own) = entry.shared_and_own_owners();
                // First, since what says where its span lies is about to go.
                for owner in &shared {
                    core.store.forget_span(owner, &entry.span_of(owner))?;
                }
                core.forget_facts(&entry)?;
                core.store.forget_owners(&own)?;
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

impl Entry {
    /// The owners that other instances have records of too, and those that are wholly its own.
    pub(crate) fn shared_and_own_owners(&self) -> (Vec<Owner>, Vec<Owner>) {
        let is_shared = |owner: &Owner| matches!(owner, Owner::Job { id, .. } if self.deployed.iter().any(|it| it.job == *id && !it.is_alone));
        self.owners.iter().map(|(owner, _)| owner.clone()).partition(is_shared)
    }
}

impl Core {
    /// Removes what Flink and a platform said about an instance. A job that still runs stays listed.
    pub(crate) fn forget_facts(&self, entry: &Entry) -> Result<()> {
        let catalog = self.store.catalog();
        for deployed in &entry.deployed {
            let watched = entry.seen_jobs.iter().find(|job| job.id == deployed.job);
            if watched.is_none_or(|job| job.state.is_final() || self.clusters.job_page(job).is_none()) {
                self.forget_boundaries(deployed)?;
                watched.map(|job| self.forget_watched(job, deployed.is_alone)).transpose()?;
            }
        }
        if let Some(run) = &entry.run {
            catalog.remove::<RunFact>(&FactKey::of(run), |_| true)?;
            catalog.remove::<RunGraph>(&FactKey::of(run), |_| true)?;
            catalog.remove::<RunError>(&FactKey::of(run), |_| true)?;
        }
        self.forget_switches(entry)
    }

    fn forget_boundaries(&self, deployed: &Deployed) -> Result<()> {
        // Those of an only deployment go with its owners, in one pass over the links for all that expire.
        if deployed.is_alone {
            return Ok(());
        }
        let mark = Link::Boundary(Boundary {
            job: deployed.job.clone(),
            cluster: deployed.cluster.clone(),
            time: deployed.started.unwrap_or(deployed.span.start),
            kind: BoundaryKind::Forgotten { had_job_id: deployed.id_time.is_none() },
        });
        self.store.catalog().put(&mark)?;
        let is_its = |link: &Link| *link != mark && matches!(link, Link::Boundary(it) if deployed.has(it));
        self.store.catalog().remove(&FactKey::ALL, is_its)?;
        Ok(())
    }

    fn forget_watched(&self, job: &WatchedJob, is_alone: bool) -> Result<()> {
        let (catalog, group) = (self.store.catalog(), job_key(&job.cluster, &job.id));
        let is_its = |started: Option<Time>| is_alone || job.starts.contains(&started);
        catalog.remove(&group, |event: &JobEvent| is_alone || job.event_times.contains(&event.time()))?;
        catalog.remove(&group, |settings: &JobSettings| is_its(settings.started))?;
        catalog.remove(&group, |seen: &SeenJob| is_its(seen.started))?;
        let is_0_1_plan_used = catalog.list::<SeenJob>(&group)?.iter().any(|seen| seen.opening.is_none());
        catalog.remove(&group, |plan: &JobPlan| {
            is_its(plan.started) || (plan.started.is_none() && !is_0_1_plan_used)
        })?;
        Ok(())
    }

    /// Drops what is kept in memory about removed records.
    pub(crate) fn forgot(&self) -> Result<()> {
        self.counts.clear();
        self.stories.clear();
        self.progress.clear();
        self.fresh_index().map(drop)
    }

    fn would_forget(&self, search: &Search) -> Result<Forgotten> {
        Ok(Forgotten { records: self.store.tally(search, None, 0)?.total().total() })
    }
}
