//! Polls one cluster and stores its jobs and plans. Each cluster has a task of its own with one
//! request in flight, so one that hangs holds up no other.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_flink::{Client, JobSummary};
use logvane_model::{ErrorKind, Result, Time};
use logvane_store::Link;
use parking_lot::Mutex;

use super::{Status, flink_error};
use crate::{
    Service, check_name,
    facts::{JobPlan, RunFact, RunPart, SeenJob, job_key},
};

/// For this long after a change, Flink's cache can still give a job's details from before it.
const FLINK_CACHE: Duration = Duration::from_secs(5);
const POLL_EVERY: Duration = Duration::from_secs(2);

/// Global job parameters that carry a run id.
const RUN_PARAMETERS: [&str; 2] = ["logvane.run", "runUid"];

pub(super) struct Watcher {
    pub service: Service,
    pub cluster: String,
    pub client: Client,
    status: Arc<Mutex<Status>>,
    jobs: HashMap<String, Sighting>,
    pub stored_applications: HashSet<String>,
}

/// What a job was last seen as.
struct Sighting {
    job: JobSummary,
    since: Instant,
    is_stored: bool,
}

impl Watcher {
    pub fn new(service: &Service, cluster: &str, client: &Client, status: &Arc<Mutex<Status>>) -> Self {
        let (service, client, status) = (service.clone(), client.clone(), status.clone());
        Self {
            service,
            cluster: cluster.into(),
            client,
            status,
            jobs: HashMap::new(),
            stored_applications: HashSet::new(),
        }
    }

    pub async fn run(mut self) {
        loop {
            let problem = self.poll().await.err().map(|error| error.message);
            let before = std::mem::replace(&mut self.status.lock().problem, problem.clone());
            match problem {
                Some(problem) if before.is_none() => tracing::warn!("cluster {}: {problem}", self.cluster),
                None if before.is_some() => tracing::info!("cluster {} answers again", self.cluster),
                _ => {}
            }
            tokio::time::sleep(POLL_EVERY).await;
        }
    }

    async fn poll(&mut self) -> Result<()> {
        let mut jobs = self.client.jobs().await.map_err(flink_error)?;
        // A cluster that was away may have been upgraded.
        let knows_version = matches!(*self.status.lock(), Status { version: Some(_), problem: None, .. });
        let version = if knows_version { None } else { self.client.version().await.ok() };
        {
            let mut status = self.status.lock();
            status.version = version.or(status.version.take());
            status.seen = Some(Time::now());
            status.jobs = jobs.iter().map(|job| job.id.clone()).collect();
        }

        let by_id: HashMap<_, _> = jobs.iter().map(|job| (&job.id, job)).collect();
        self.jobs.retain(|id, known| by_id.get(id) == Some(&&known.job));
        jobs.sort_by_key(|job| (job.state.is_final(), std::cmp::Reverse(job.started)));
        for job in jobs {
            let first = || Sighting { job: job.clone(), since: Instant::now(), is_stored: false };
            let &mut Sighting { since, is_stored, .. } =
                self.jobs.entry(job.id.clone()).or_insert_with(first);
            let is_settled = job.state.is_final() || since.elapsed() > FLINK_CACHE;
            if !is_stored && self.store(job.clone()).await? && is_settled {
                self.jobs.insert(job.id.clone(), Sighting { job, since, is_stored: true });
            }
        }
        if self.status.lock().version.as_ref().is_some_and(|version| !version.starts_with("1.")) {
            self.store_failed_applications().await?;
        }
        Ok(())
    }

    /// Says whether all of the job was stored. If not, the next poll tries again.
    async fn store(
        &self,
        JobSummary { id, name, state, started, ended, is_at_work, .. }: JobSummary,
    ) -> Result<bool> {
        let seen =
            SeenJob { cluster: self.cluster.clone(), id, name, state, started, ended, seen: Time::now() };
        if state.is_final() && self.has_stored_end(&seen).await? {
            return Ok(true);
        }
        let plan = self.client.plan(&seen.id).await.map_err(flink_error);
        let parameters = self.client.parameters(&seen.id).await.map_err(flink_error);
        let happenings = self.store_happenings(&seen, plan.as_ref().ok(), is_at_work).await;
        let failures = [
            plan.as_ref().err(),
            happenings.as_ref().err(),
            parameters.as_ref().err().filter(|_| !state.is_final()),
        ];
        // Flink caches the empty plan of a starting job, and gives it out for seconds after the start.
        let awaits_plan = !state.is_final() && plan.as_ref().is_ok_and(|plan| plan.vertices.is_empty());
        let is_complete =
            !awaits_plan && failures.iter().flatten().all(|error| error.kind == ErrorKind::NotFound);
        let parameters = parameters.unwrap_or_default();
        let run = RUN_PARAMETERS.iter().find_map(|key| parameters.get(*key)).cloned();

        let store = move |core: &Arc<crate::Core>| {
            let (catalog, cluster, job) = (core.store.catalog(), &seen.cluster, &seen.id);
            // A job that is starting, or failed early, has an empty plan.
            if let Some(plan) = plan.ok().filter(|plan| !plan.vertices.is_empty()) {
                catalog.put(&JobPlan { cluster: cluster.clone(), job: job.clone(), plan })?;
            }
            if let Some(run) = run.filter(|run| check_name("run id", run).is_ok()) {
                catalog.put(&RunFact { run: run.clone(), part: RunPart::Cluster(cluster.clone()) })?;
                catalog.put(&Link::RunJob { run, job: job.clone() })?;
            }
            Ok(catalog.put(&seen)?)
        };
        self.service.blocking(store).await?;
        Ok(is_complete)
    }

    /// Saves asking about every finished job again after a restart.
    async fn has_stored_end(&self, job: &SeenJob) -> Result<bool> {
        let job = job.clone();
        let check = move |core: &Arc<crate::Core>| {
            let (catalog, key) = (core.store.catalog(), job_key(&job.cluster, &job.id));
            let ended = catalog
                .list::<SeenJob>(&key)?
                .iter()
                .any(|known| known.ended.is_some() && known.ended == job.ended);
            Ok(ended && catalog.get::<JobPlan>(&key)?.is_some())
        };
        self.service.blocking(check).await
    }
}
