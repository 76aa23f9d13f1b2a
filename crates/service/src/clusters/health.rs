//! Each chain's state and load. It is asked of Flink only when someone asks for it here.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{ChainHealth, Error, Health, Result, Time};
use parking_lot::Mutex;

use super::{Standing, flink_error};
use crate::{
    Caller, Right, Service,
    instances::{Placement, WatchedJob},
};

/// However many people watch a job, Flink is asked no more often than this.
const FRESH_FOR: Duration = Duration::from_secs(2);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(86_400);

/// The last picture of each job, by cluster, id and start.
#[derive(Default)]
pub(crate) struct HealthCache(Mutex<HashMap<JobStart, (Instant, SharedPicture)>>);

type JobStart = (String, String, Option<Time>);
type SharedPicture = Arc<tokio::sync::Mutex<Picture>>;

#[derive(Clone, Default)]
struct Picture {
    /// By vertex id.
    health: Health,
    asked: Option<Instant>,
}

impl Service {
    /// While the cluster cannot be reached, the last picture stays, with its time.
    pub async fn health(&self, caller: &Caller, id: &str) -> Result<Health> {
        caller.require(Right::Read)?;
        let id = id.to_owned();
        let placement =
            self.blocking(move |core| Placement::load(&core.store, core.find_instance(&id)?.1)).await?;
        let mut health = Health::default();
        for job in &placement.entry.seen_jobs {
            // Flink has no figures for it, or has those of the next deployment.
            if job.is_replaced || matches!(self.0.clusters.standing_of(job), Standing::Gone(_)) {
                continue;
            }
            let Health { mut chains, seen, problem } = self.picture_of(job).await;
            for (chain, _, vertex) in placement.vertices().filter(|(_, of, _)| *of == job.id) {
                health.chains.extend(chains.remove(vertex).map(|figures| (chain.into(), figures)));
            }
            health.seen = health.seen.into_iter().chain(seen).min();
            health.problem = health.problem.or(problem.filter(|_| !job.state.is_final()));
        }
        health.chains.values_mut().filter(|_| self.0.recording).for_each(|chain| chain.flink_url = None);
        Ok(health)
    }

    async fn picture_of(&self, job: &WatchedJob) -> Health {
        let picture = {
            let mut pictures = self.0.health.0.lock();
            pictures.retain(|_, (wanted, _)| wanted.elapsed() < FORGOTTEN_AFTER);
            let known = pictures
                .entry((job.cluster.clone(), job.id.clone(), job.started))
                .or_insert((Instant::now(), Arc::default()));
            known.0 = Instant::now();
            known.1.clone()
        };
        let mut picture = picture.lock().await;
        if picture.asked.is_none_or(|asked| asked.elapsed() >= FRESH_FOR) {
            match self.ask_flink(job).await {
                Ok(chains) => picture.health = Health { chains, seen: Some(Time::now()), problem: None },
                Err(error) => picture.health.problem = Some(error.message),
            }
            picture.asked = Some(Instant::now());
        }
        picture.health.clone()
    }

    async fn ask_flink(&self, job: &WatchedJob) -> Result<BTreeMap<String, ChainHealth>> {
        // Asking a cluster that hangs would make the page wait for nothing.
        if let Some(problem) = self.cluster(&Caller::LOCAL, &job.cluster).await?.problem {
            return Err(Error::unavailable(problem));
        }
        let client = self.0.clusters.client(&job.cluster)?;
        let checkpoints = client.checkpoints(&job.id).await.map_err(flink_error)?;
        let latest = checkpoints.completed.last().map(|checkpoint| checkpoint.id);
        client.health(&job.id, latest).await.map_err(flink_error)
    }
}
