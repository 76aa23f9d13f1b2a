//! Stores what Flink has just said about one job.

use std::{collections::BTreeMap, sync::Arc};

use logvane_flink::{Checkpoints, Incident, JobSummary, PlanReply};
use logvane_model::{Result, Time};
use logvane_store::Link;

use crate::{
    Core,
    facts::{JobEvent, JobSettings, Opening, RunFact, RunPart, SeenJob, job_key},
};

/// A part is missing where Flink did not give it.
pub(super) struct Report {
    pub cluster: String,
    pub job: JobSummary,
    pub plan: Option<PlanReply>,
    pub settings: Option<BTreeMap<String, String>>,
    /// The run id in its parameters.
    pub run: Option<String>,
    pub checkpoints: Option<Checkpoints>,
    pub incidents: Vec<Incident>,
    /// No part can be from before the job's last change, out of Flink's cache.
    pub is_settled: bool,
}

impl Core {
    /// The job's own row goes last, so that its instance appears whole. Returns how the job came to start.
    pub(super) fn record(self: &Arc<Self>, report: Report, mut events: Vec<JobEvent>) -> Result<Opening> {
        let catalog = self.store.catalog();
        let JobSummary { id, name, state, started, ended, modified, .. } = report.job.clone();
        let rows = catalog.list::<SeenJob>(&job_key(&report.cluster, &id))?;
        let rank = |row: &&SeenJob| (row.started, row.state.is_final(), row.seen);
        let known = rows.iter().filter(|row| row.started == started).max_by_key(rank);
        let earlier = rows.iter().filter(|row| row.started < started).max_by_key(rank);

        let opening = match known.map(|row| row.opening) {
            None | Some(Some(Opening::Unclear)) => self.opening_of(&report, earlier)?,
            Some(decided) => decided.unwrap_or(Opening::Submitted),
        };
        let id_time = match (known, started) {
            (Some(row), _) => row.id_time,
            (None, Some(time)) => {
                self.index()?.id_time_for(&report.cluster, &id, time).or(earlier.and(started))
            }
            (None, None) => None,
        };
        let Report { cluster, plan, settings, run, .. } = report;
        let run = run.or(known.and_then(|row| row.run.clone()));
        let (seen, opening_now) = (Time::now(), Some(opening));
        let job =
            SeenJob { cluster, id, name, state, started, ended, seen, opening: opening_now, id_time, run };

        let (cluster, id) = (|| job.cluster.clone(), || job.id.clone());
        if let Some(reply) = plan {
            let rescales = self.store_plan(&job, earlier, reply, Time::from_millis(modified))?;
            events.extend(rescales.into_iter().map(|what| JobEvent {
                cluster: cluster(),
                job: id(),
                started,
                what,
            }));
        }
        if let Some(settings) = settings {
            catalog.put(&JobSettings { cluster: cluster(), job: id(), started, settings })?;
        }
        if let Some(run) = &job.run {
            catalog.put(&RunFact { run: run.clone(), part: RunPart::Cluster(cluster()) })?;
            catalog.put(&Link::RunJob { run: run.clone(), job: id() })?;
        }
        // An event that the store refuses is offered again, and does not keep the job from being listed.
        let stored_events = self.store_new_events(events);
        catalog.put(&job)?;
        stored_events.map(|()| opening)
    }

    /// Whether a job's end was stored once Flink's cache had caught up with it.
    pub(super) fn has_stored_end(&self, cluster: &str, job: &JobSummary, cache_millis: i64) -> Result<bool> {
        let rows = self.store.catalog().list::<SeenJob>(&job_key(cluster, &job.id))?;
        let is_settled = |row: &&SeenJob| {
            row.ended == job.ended
                && row.ended.is_some_and(|ended| row.seen > ended.plus_millis(cache_millis))
        };
        match rows.iter().find(is_settled) {
            Some(row) => Ok(self.stored_plan(row)?.is_some()),
            None => Ok(false),
        }
    }
}
