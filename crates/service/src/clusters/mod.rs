//! The clusters that are watched: those from flags, and those added through the API.

mod applications;
mod checkpoints;
mod files;
mod happenings;
mod health;
mod opening;
mod plans;
mod recording;
mod roll;
mod settings;
mod watcher;

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::Duration,
};

use logvane_flink::{Client, FlinkError};
use logvane_model::{Cluster, ClusterAddress, Error, ErrorKind, Reason, Result, Time, is_dot_segment};
use logvane_store::FactKey;
use parking_lot::Mutex;
use tokio::task::AbortHandle;

pub(crate) use files::Pulls;
pub(crate) use health::HealthCache;
pub(crate) use settings::{VERSION_KEY, lasting_settings};

use crate::{Caller, Right, Service, check_name, facts::AddedCluster, instances::WatchedJob};

/// How soon a cluster that was added through another server is watched by this one.
const SYNC_EVERY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Clusters {
    watched: Mutex<BTreeMap<String, Watched>>,
    /// Held from reading the stored clusters until the watchers match them.
    syncing: tokio::sync::Mutex<()>,
}

struct Watched {
    address: ClusterAddress,
    from_flag: bool,
    client: Client,
    status: Arc<Mutex<Status>>,
    task: AbortHandle,
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// What the latest polls found.
#[derive(Default)]
struct Status {
    version: Option<String>,
    seen: Option<Time>,
    problem: Option<String>,
    jobs: HashSet<String>,
}

/// Whether Flink stands by a job's state, and else when it last did.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Confirmed,
    /// Its cluster does not answer, or is not watched.
    Unconfirmed(Time),
    /// Its cluster no longer has it.
    Gone(Time),
}

impl Clusters {
    pub fn list(&self) -> Vec<Cluster> {
        let describe = |(name, watched): (&String, &Watched)| {
            let status = watched.status.lock();
            let (version, seen, problem) = (status.version.clone(), status.seen, status.problem.clone());
            Cluster { name: name.clone(), url: watched.client.url().into(), version, seen, problem }
        };
        self.watched.lock().iter().map(describe).collect()
    }

    /// `None` unless Flink listed the job when it last answered.
    pub fn job_page(&self, job: &WatchedJob) -> Option<String> {
        let watched = self.watched.lock();
        let lists_it = |watched: &&Watched| !job.is_replaced && watched.status.lock().jobs.contains(&job.id);
        Some(watched.get(&job.cluster).filter(lists_it)?.client.job_page(&job.id, job.state))
    }

    pub fn standing_of(&self, job: &WatchedJob) -> Standing {
        let watched = self.watched.lock();
        let status = watched.get(&job.cluster).map(|watched| watched.status.lock());
        match status.as_deref() {
            _ if job.state.is_final() => Standing::Confirmed,
            _ if job.is_replaced => Standing::Gone(job.seen),
            // The first poll is under way.
            Some(Status { seen: None, problem: None, .. }) => Standing::Confirmed,
            None | Some(Status { seen: None, .. }) => Standing::Unconfirmed(job.seen),
            Some(status) if !status.jobs.contains(&job.id) => Standing::Gone(job.seen),
            Some(Status { seen: Some(seen), problem: Some(_), .. }) => Standing::Unconfirmed(*seen),
            Some(_) => Standing::Confirmed,
        }
    }

    pub fn client(&self, name: &str) -> Result<Client> {
        self.watched.lock().get(name).map(|watched| watched.client.clone()).ok_or_else(|| unknown(name))
    }

    fn refuse_if_from_flag(&self, name: &str) -> Result<()> {
        if self.watched.lock().get(name).is_some_and(|watched| watched.from_flag) {
            return Err(Error::invalid(format!("cluster {name} is set by --flink; change it there")));
        }
        Ok(())
    }
}

impl Service {
    pub async fn cluster(&self, caller: &Caller, name: &str) -> Result<Cluster> {
        caller.require(Right::Read)?;
        self.0.clusters.list().into_iter().find(|cluster| cluster.name == name).ok_or_else(|| unknown(name))
    }

    /// Adds a cluster, or changes its URL.
    pub async fn put_cluster(&self, caller: &Caller, name: &str, address: ClusterAddress) -> Result<Cluster> {
        caller.require(Right::Operate)?;
        check_id("cluster name", name)?;
        client_for(name, &address)?;
        self.store_cluster(AddedCluster { name: name.into(), address: Some(address) }).await?;
        self.cluster(caller, name).await
    }

    /// Stops watching a cluster. Its instances and their logs stay.
    pub async fn remove_cluster(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.require(Right::Operate)?;
        self.0.clusters.client(name)?;
        self.store_cluster(AddedCluster { name: name.into(), address: None }).await
    }

    pub(crate) async fn watch_clusters(&self, from_flags: Vec<(String, ClusterAddress)>) -> Result<()> {
        for (name, address) in from_flags {
            check_id("cluster name", &name)?;
            if self.0.clusters.client(&name).is_ok() {
                return Err(Error::invalid(format!(
                    "two clusters are called {name}; write --flink NAME=URL for each"
                )));
            }
            self.watch(name, address, true)?;
        }
        self.sync_clusters().await?;
        if self.0.store.is_shared() {
            self.repeat(SYNC_EVERY, |service| async move { service.sync_clusters().await });
        }
        Ok(())
    }

    async fn store_cluster(&self, cluster: AddedCluster) -> Result<()> {
        self.0.clusters.refuse_if_from_flag(&cluster.name)?;
        self.blocking(move |core| Ok(core.store.catalog().put(&cluster)?)).await?;
        self.sync_clusters().await
    }

    async fn sync_clusters(&self) -> Result<()> {
        let _alone = self.0.clusters.syncing.lock().await;
        let added: Vec<AddedCluster> =
            self.blocking(|core| Ok(core.store.catalog().list(&FactKey::ALL)?)).await?;
        for AddedCluster { name, address } in added {
            let mut watched = self.0.clusters.watched.lock();
            if watched
                .get(&name)
                .is_some_and(|known| known.from_flag || Some(&known.address) == address.as_ref())
            {
                continue;
            }
            watched.remove(&name);
            drop(watched);
            address.map(|address| self.watch(name, address, false)).transpose()?;
        }
        Ok(())
    }

    fn watch(&self, name: String, address: ClusterAddress, from_flag: bool) -> Result<()> {
        let (client, status) = (client_for(&name, &address)?, Arc::<Mutex<Status>>::default());
        let task = self.spawn(watcher::Watcher::new(self, &name, &client, &status).run());
        self.0.clusters.watched.lock().insert(name, Watched { address, from_flag, client, status, task });
        Ok(())
    }
}

/// Checks a new name that will be a segment of URLs' paths.
pub(crate) fn check_id(what: &str, name: &str) -> Result<()> {
    if is_dot_segment(name) {
        return Err(Error::invalid(format!(
            "the {what} cannot be `{name}`, which no URL can hold; choose another"
        )));
    }
    check_name(what, name)
}

fn client_for(name: &str, address: &ClusterAddress) -> Result<Client> {
    check_name("cluster name", name)?;
    Client::of(address).map_err(|error| Error::invalid(format!("cluster {name}: {error}")))
}

fn unknown(name: &str) -> Error {
    Error::not_found(format!("no cluster is called `{name}`; add it with --flink {name}=URL"))
        .because(Reason::NoSuchCluster)
        .about(name)
}

fn flink_error(error: FlinkError) -> Error {
    Error::new(
        if error.is_not_found() { ErrorKind::NotFound } else { ErrorKind::Unavailable },
        error.to_string(),
    )
    .because(Reason::FlinkFailed)
    .about(&error)
}
