//! What Flink soon forgets about a job: its failures, and when its tasks ran.

use logvane_flink::{Checkpoints, Incident, JobSummary, Plan};
use logvane_model::{JobState, Result, Time};
use logvane_store::Fact;

use super::watcher::Watcher;
use crate::{
    Core,
    facts::{Happening, JobEvent, job_key, storable_trace},
    instances::WatchedJob,
};

impl Watcher {
    pub async fn run_of(
        &self,
        job: &JobSummary,
        plan: Option<&Plan>,
        has_checkpoint: bool,
    ) -> Option<Happening> {
        let vertices = Vec::from_iter(plan.iter().flat_map(|plan| &plan.vertices).map(|it| it.id.clone()));
        let since = match job.is_at_work || job.state.is_final() {
            true => self.client.running_since(&job.id, &vertices).await.unwrap_or_default(),
            false => None,
        };
        let has_run = since.is_some() || job.is_at_work || job.state == JobState::Finished || has_checkpoint;
        has_run.then_some(Happening::Ran(since))
    }

    pub fn events_of(&self, job: &JobSummary, happenings: Vec<Happening>) -> Vec<JobEvent> {
        let event = |what| JobEvent {
            cluster: self.cluster.clone(),
            job: job.id.clone(),
            started: job.started,
            what,
        };
        happenings.into_iter().map(event).collect()
    }
}

pub fn failure(mut incident: Incident, checkpoints: &Checkpoints) -> Happening {
    incident.trace = storable_trace(&incident.trace);
    incident.others.iter_mut().for_each(|other| other.trace = storable_trace(&other.trace));
    let checkpoint =
        checkpoints.completed.iter().rfind(|checkpoint| checkpoint.time <= incident.time).copied();
    Happening::Failed { incident, checkpoint }
}

impl Core {
    /// One that is stored stays as it is, since Flink's list of checkpoints may have moved past it. Only the
    /// failures that join a restart after Flink first listed it are added.
    pub(super) fn store_new_events(&self, events: Vec<JobEvent>) -> Result<()> {
        let catalog = self.store.catalog();
        for mut event in events {
            match (catalog.get::<JobEvent>(&event.key())?.map(|stored| stored.what), &mut event.what) {
                (None, _) => {}
                (
                    Some(Happening::Failed { incident: known, checkpoint: before }),
                    Happening::Failed { incident, checkpoint },
                ) if incident.concurrent > known.concurrent => *checkpoint = before,
                (Some(_), _) => continue,
            }
            catalog.put(&event)?;
        }
        Ok(())
    }

    /// Just those of these deployments, each with its job's id, oldest first within a job.
    pub(crate) fn happenings(&self, jobs: &[WatchedJob]) -> Result<Vec<(String, Happening)>> {
        let mut happenings = Vec::new();
        for job in jobs {
            let mut own = Vec::<(Time, Happening)>::new();
            own.extend(job.failovers.iter().map(|time| (*time, Happening::Failover(*time))));
            for event in self.store.catalog().list::<JobEvent>(&job_key(&job.cluster, &job.id))? {
                if job.event_times.contains(&event.time()) {
                    own.push((event.time(), event.what));
                }
            }
            own.sort_by_key(|(time, _)| *time);
            happenings.extend(own.into_iter().map(|(_, what)| (job.id.clone(), what)));
        }
        Ok(happenings)
    }
}
