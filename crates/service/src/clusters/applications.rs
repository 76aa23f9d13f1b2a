//! Stores the applications of Flink 2 that failed before they had a job.

use std::sync::Arc;

use logvane_model::{Evidence, ReportedOutcome, Result, Time};
use logvane_store::Fact;

use super::watcher::Watcher;
use crate::{
    Core,
    facts::{RunError, RunFact, RunPart, storable_trace},
};

impl Watcher {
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
