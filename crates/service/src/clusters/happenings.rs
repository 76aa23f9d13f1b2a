//! Stores what Flink soon forgets: a job's failures, when its tasks ran, and failed applications.

use std::sync::Arc;

use logvane_flink::{Checkpoints, Plan};
use logvane_model::{Evidence, JobState, ReportedOutcome, Result, Time};
use logvane_store::Fact;

use super::{flink_error, watcher::Watcher};
use crate::{
    Core, Service,
    facts::{Happening, JobEvent, RunError, RunFact, RunPart, SeenJob, storable_trace},
};

impl Watcher {
    pub async fn store_happenings(&self, job: &SeenJob, plan: Option<&Plan>, is_at_work: bool) -> Result<()> {
        let mut happenings = Vec::new();
        let incidents = self.client.incidents(&job.id).await.map_err(flink_error)?;
        let has_ended_or_failed = job.state.is_final() || !incidents.is_empty();
        let checkpoints = match has_ended_or_failed {
            true => self.client.checkpoints(&job.id).await.unwrap_or_default(),
            false => Checkpoints::default(),
        };

        let vertices: Vec<_> =
            plan.iter().flat_map(|plan| &plan.vertices).map(|vertex| vertex.id.clone()).collect();
        let since = match is_at_work || job.state.is_final() {
            true => self.client.running_since(&job.id, &vertices).await.unwrap_or_default(),
            false => None,
        };
        if since.is_some()
            || is_at_work
            || job.state == JobState::Finished
            || !checkpoints.completed.is_empty()
        {
            happenings.push(Happening::Ran(since));
        }
        for mut incident in incidents {
            incident.trace = storable_trace(&incident.trace);
            let checkpoint =
                checkpoints.completed.iter().rfind(|checkpoint| checkpoint.time <= incident.time).copied();
            happenings.push(Happening::Failed { incident, checkpoint });
        }
        happenings.extend(checkpoints.failed.into_iter().map(Happening::CheckpointFailed));
        self.service.store_new_happenings(job, happenings).await
    }

    /// An application that has a job is shown through that job.
    pub async fn store_failed_applications(&mut self) -> Result<()> {
        let applications = self.client.failed_applications().await.unwrap_or_default();
        self.stored_applications.retain(|id| applications.iter().any(|application| application.id == *id));
        for application in applications {
            if self.stored_applications.contains(&application.id) {
                continue;
            }
            let Ok(incidents) = self.client.application_incidents(&application.id).await else { continue };
            let (run, cluster) = (application.id.clone(), self.cluster.clone());
            let store = move |core: &Arc<Core>| {
                let catalog = core.store.catalog();
                if let Some(incident) = incidents.first() {
                    catalog.put(&RunError {
                        run: run.clone(),
                        text: storable_trace(&incident.trace),
                        evidence: Evidence::Flink,
                    })?;
                }
                let pipeline = RunFact { run: run.clone(), part: RunPart::Pipeline(application.name) };
                // A platform may have registered a better name than the entry class.
                let name = catalog.get::<RunFact>(&pipeline.key())?.is_none().then_some(pipeline.part);
                let started =
                    application.started.map(|time| RunPart::Reported(ReportedOutcome::Started, time));
                let failed =
                    RunPart::Reported(ReportedOutcome::Failed, application.ended.unwrap_or_else(Time::now));
                for part in
                    [name, started, Some(RunPart::Cluster(cluster)), Some(failed)].into_iter().flatten()
                {
                    catalog.put(&RunFact { run: run.clone(), part })?;
                }
                Ok(())
            };
            self.service.blocking(store).await?;
            self.stored_applications.insert(application.id);
        }
        Ok(())
    }
}

impl Service {
    /// One that is stored stays as it is: Flink's list of checkpoints may have moved past it since.
    pub(super) async fn store_new_happenings(&self, job: &SeenJob, happenings: Vec<Happening>) -> Result<()> {
        let (cluster, job) = (job.cluster.clone(), job.id.clone());
        self.blocking(move |core| {
            for what in happenings {
                let event = JobEvent { cluster: cluster.clone(), job: job.clone(), what };
                if core.store.catalog().get::<JobEvent>(&event.key())?.is_none() {
                    core.store.catalog().put(&event)?;
                }
            }
            Ok(())
        })
        .await
    }
}

impl Core {
    /// Each with its job's id, oldest first within a job.
    pub(crate) fn happenings(&self, jobs: &[SeenJob]) -> Result<Vec<(String, Happening)>> {
        let mut happenings = Vec::new();
        for job in jobs {
            let events =
                self.store.catalog().list::<JobEvent>(&crate::facts::job_key(&job.cluster, &job.id))?;
            happenings.extend(events.into_iter().map(|event| (event.job, event.what)));
        }
        Ok(happenings)
    }
}
