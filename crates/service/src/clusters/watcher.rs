//! Polls one cluster and stores its jobs and plans. Each cluster has a task of its own with one
//! request in flight, so one that hangs holds up no other.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_flink::{Client, FlinkError, JobSummary};
use logvane_model::{Result, Time};
use logvane_store::Destination;
use parking_lot::Mutex;

use super::{
    Status,
    checkpoints::CheckpointWatch,
    flink_error,
    happenings::failure,
    recording::Report,
    roll::KeptRoll,
    settings::{RUN_PARAMETERS, VERSION_KEY, settings_of},
};
use crate::{Service, check_name, facts::Opening};

/// For this long after a change, Flink's cache can still give a job's details from before it.
const FLINK_CACHE_MILLIS: i64 = 5000;
const POLL_EVERY: Duration = Duration::from_secs(2);

type Settings = BTreeMap<String, String>;

pub(super) struct Watcher {
    pub service: Service,
    pub cluster: String,
    pub client: Client,
    status: Arc<Mutex<Status>>,
    jobs: HashMap<String, Followed>,
    pub roll: Option<KeptRoll>,
    pub stored_applications: HashSet<String>,
}

/// One start of a job.
struct Followed {
    job: JobSummary,
    /// When it was first seen as it is now.
    since: Instant,
    is_stored: bool,
    has_settings: bool,
    checkpoints: CheckpointWatch,
}

impl Followed {
    fn new(job: JobSummary, before: Option<Self>) -> Self {
        match before.filter(|before| before.job.started == job.started) {
            Some(before) if before.job == job => before,
            Some(before) => Self { job, since: Instant::now(), is_stored: false, ..before },
            None => Self {
                job,
                since: Instant::now(),
                is_stored: false,
                has_settings: false,
                checkpoints: CheckpointWatch::new(),
            },
        }
    }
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
            roll: None,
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
        let mut jobs = match self.client.jobs().await {
            Ok(jobs) => jobs,
            Err(error) => return self.store_last_roll().await.and(Err(flink_error(error))),
        };
        // A cluster that was away may have been upgraded.
        let knows_version = matches!(*self.status.lock(), Status { version: Some(_), problem: None, .. });
        let version = if knows_version { None } else { self.client.version().await.ok() };
        let now = Time::now();
        let mut outcome = self.call_roll(&jobs, now).await;
        {
            let mut status = self.status.lock();
            status.version = version.or(status.version.take());
            status.seen = Some(now);
            status.jobs = jobs.iter().map(|job| job.id.clone()).collect();
        }

        // First those that have just ended, since an application's JobManager is about to exit.
        let mut before = std::mem::take(&mut self.jobs);
        let was_running = |job: &JobSummary| before.get(&job.id).is_some_and(|it| !it.job.state.is_final());
        jobs.sort_by_key(|job| {
            (!was_running(job), job.state.is_final() != was_running(job), std::cmp::Reverse(job.started))
        });
        let mut cluster_settings = None;
        for job in jobs {
            let known = before.remove(&job.id);
            let mut followed = Followed::new(job, known);
            // One job that cannot be stored keeps no other from it.
            outcome = outcome.and(self.follow(&mut followed, &mut cluster_settings).await);
            self.jobs.insert(followed.job.id.clone(), followed);
        }
        if self.status.lock().version.as_ref().is_some_and(|version| !version.starts_with("1.")) {
            self.store_failed_applications().await?;
        }
        outcome
    }

    /// `cluster_settings` are fetched for the first job of a poll that needs them.
    async fn follow(&self, followed: &mut Followed, cluster_settings: &mut Option<Settings>) -> Result<()> {
        let job = followed.job.clone();
        if followed.is_stored {
            if !job.state.is_final() && followed.checkpoints.is_due() {
                self.look_at_checkpoints(&job, &mut followed.checkpoints).await?;
            }
            return Ok(());
        }
        let is_past_cache = followed.since.elapsed().as_millis() > FLINK_CACHE_MILLIS as u128;
        let ended_long_ago =
            job.ended.is_some_and(|ended| ended.plus_millis(FLINK_CACHE_MILLIS) < Time::now());
        if ended_long_ago && !followed.has_settings && self.has_stored_end(&job).await? {
            followed.is_stored = true;
            return Ok(());
        }

        let mut is_whole = true;
        let plan = given(self.client.plan_reply(&job.id).await, &mut is_whole);
        // Flink caches the empty plan of a starting job, and gives it out for seconds after the start.
        is_whole &= job.state.is_final() || plan.as_ref().is_none_or(|reply| !reply.plan.vertices.is_empty());
        if plan.as_ref().is_some_and(|reply| reply.started.is_some() && reply.started != job.started) {
            // One of the two replies is about another deployment of the job id.
            return Ok(());
        }
        let is_current = plan.as_ref().is_some_and(|reply| reply.state == Some(job.state));
        let is_settled = is_past_cache || (ended_long_ago && is_current);
        let incidents = given(self.client.incidents(&job.id).await, &mut is_whole).unwrap_or_default();
        let checkpoints = self.look_at_checkpoints(&job, &mut followed.checkpoints).await?;

        let (mut run, mut settings) = (None, None);
        if !followed.has_settings {
            let mut has_answered = true;
            let configuration = given(self.client.job_configuration(&job.id).await, &mut has_answered);
            is_whole &= has_answered || job.state.is_final();
            if cluster_settings.is_none() {
                *cluster_settings = self.cluster_settings().await;
            }
            if let Some(configuration) = configuration {
                run = RUN_PARAMETERS.iter().find_map(|key| configuration.parameters.get(*key)).cloned();
                // A job that is starting, or waits for slots, has none of its own yet.
                let is_given = !configuration.execution.is_empty() || job.state.is_final();
                let of_cluster = cluster_settings.clone().filter(|_| is_given);
                settings =
                    of_cluster.map(|it| settings_of(it, configuration, self.service.0.store.secrets()));
            }
        }
        let has_settings = followed.has_settings || settings.is_some();

        let listed = checkpoints.clone().unwrap_or_default();
        let ran =
            self.run_of(&job, plan.as_ref().map(|reply| &reply.plan), !listed.completed.is_empty()).await;
        let failures = incidents.iter().map(|incident| failure(incident.clone(), &listed));
        let events = self.events_of(&job, ran.into_iter().chain(failures).collect());
        let run = run.filter(|run| check_name("run id", run).is_ok());
        let cluster = self.cluster.clone();
        let report = Report { cluster, job, plan, settings, run, checkpoints, incidents, is_settled };
        let opening = self.service.blocking(move |core| core.record(report, events)).await?;
        followed.has_settings = has_settings;
        followed.is_stored = is_whole && is_settled && opening != Opening::Unclear;
        Ok(())
    }

    async fn cluster_settings(&self) -> Option<Settings> {
        let mut settings = self.client.cluster_configuration().await.ok()?;
        settings.extend(self.status.lock().version.clone().map(|version| (VERSION_KEY.into(), version)));
        Some(settings)
    }

    /// Saves asking about every finished job again after a restart.
    async fn has_stored_end(&self, job: &JobSummary) -> Result<bool> {
        let (cluster, job) = (self.cluster.clone(), job.clone());
        self.service.blocking(move |core| core.has_stored_end(&cluster, &job, FLINK_CACHE_MILLIS)).await
    }
}

/// What Flink does not have is not asked for again, unlike what it failed to give.
fn given<T>(reply: Result<T, FlinkError>, is_whole: &mut bool) -> Option<T> {
    *is_whole &= reply.as_ref().err().is_none_or(FlinkError::is_not_found);
    reply.ok()
}
