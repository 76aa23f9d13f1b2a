//! What users can do, as methods on one handle.
//!
//! Pages, API routes and commands all end in [`Service`]. Every method takes its [`Caller`]
//! and checks that caller's rights. The crate depends on all the others under `crates/`, and knows
//! neither HTTP nor Leptos.

mod caller;
mod clusters;
mod compare;
mod debug;
mod deploys;
mod facts;
mod forget;
mod instances;
mod kept;
mod logs;
mod needed_right;
mod posts;
mod problems;
mod retention;
mod room;
mod setup;
mod sources;
mod story;
mod tokens;
mod trusted_time;
mod upkeep;
mod vitals;

use std::{sync::Arc, time::Duration};

use logvane_ingest::{Kafka, KafkaSettings, Live, ReadOptions};
use logvane_model::{ClusterAddress, Error, Reason, Result};
use logvane_store::{Destination, Store, Tally};
use parking_lot::Mutex;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub use caller::Caller;
pub use logs::Tail;
pub use logvane_ingest::{Form, Numbering, Post};
pub use needed_right::NeededRight;
pub use room::max_disk_from;
pub use vitals::Vitals;

use crate::{
    caller::Right,
    clusters::HealthCache,
    clusters::{Clusters, Pulls},
    debug::Switchboard,
    instances::IndexCache,
    kept::Kept,
    logs::ProgressCache,
    retention::{Keeper, Keeping},
};

/// What a server does beside answering calls.
#[derive(Default)]
pub struct Duties {
    /// Clusters to watch, by name, beside those that were added through the API.
    pub clusters: Vec<(String, ClusterAddress)>,
    pub kafka: Option<KafkaSettings>,
    /// How files pulled from Flink are read.
    pub reading: ReadOptions,
    /// Days that are older than this are dropped.
    pub retention: Option<Duration>,
    /// The oldest days are dropped while the embedded store takes more bytes than this.
    pub max_disk: Option<u64>,
    /// Retention believes the clock at this start, however far it has leapt.
    pub trusts_clock: bool,
    /// The data is a recording.
    pub recording: bool,
}

#[derive(Clone)]
pub struct Service(Arc<Core>);

struct Core {
    store: Arc<Store>,
    live: Arc<Live>,
    kafka: Mutex<Option<Kafka>>,
    brokers: Option<String>,
    reading: ReadOptions,
    recording: bool,
    clusters: Clusters,
    pulls: Pulls,
    index: IndexCache,
    counts: Kept<String, Tally>,
    stories: Kept<String, story::Story>,
    health: HealthCache,
    switchboard: Switchboard,
    probe: Mutex<vitals::Probe>,
    turns: logs::Turns,
    credentials: tokens::Credentials,
    progress: ProgressCache,
    posts: posts::Posts,
    stopping: CancellationToken,
    tasks: TaskTracker,
}

impl Service {
    /// A service that only answers calls, for one command.
    pub fn new(store: Arc<Store>) -> Self {
        Self::with(store, &Duties::default())
    }

    /// A service that also reads Kafka, watches clusters and keeps the store tidy, until [`Self::stop`].
    pub async fn start(store: Arc<Store>, duties: Duties) -> Result<Self> {
        let service = Self::with(store, &duties);
        let keeping = Keeping { retention: duties.retention, max_disk: duties.max_disk };
        let keeper = service.blocking(move |core| Keeper::start(core, keeping, duties.trusts_clock)).await?;
        service.watch_clusters(duties.clusters).await?;
        if let Some(settings) = duties.kafka {
            let start = |core: &Arc<Core>| Kafka::start(settings, core.store.clone(), core.live.clone());
            *service.0.kafka.lock() = Some(service.blocking(start).await?);
        }
        service.follow_switches().await?;
        service.keep_probing().await?;
        service.spawn(service.clone().keep_tidy());
        service.spawn(service.clone().keep_digested());
        service.spawn(service.clone().keep_bounded(keeper));
        Ok(service)
    }

    /// Stores what was read from Kafka, and ends every tail and background task.
    pub async fn stop(&self) {
        self.0.stopping.cancel();
        self.0.tasks.close();
        let kafka = self.0.kafka.lock().take();
        // A panic there has been logged.
        let _ = tokio::task::spawn_blocking(|| drop(kafka)).await;
        self.0.tasks.wait().await;
    }

    fn with(store: Arc<Store>, duties: &Duties) -> Self {
        Self(Arc::new(Core {
            live: Arc::new(Live::new(store.secrets())),
            store,
            kafka: Mutex::default(),
            brokers: duties.kafka.as_ref().map(|kafka| kafka.brokers.clone()),
            reading: duties.reading.clone(),
            recording: duties.recording,
            clusters: Clusters::default(),
            pulls: Pulls::default(),
            index: IndexCache::default(),
            counts: Kept::default(),
            stories: Kept::default(),
            health: HealthCache::default(),
            switchboard: Switchboard::default(),
            probe: Mutex::default(),
            turns: logs::Turns::default(),
            credentials: tokens::Credentials::default(),
            progress: ProgressCache::default(),
            posts: posts::Posts::default(),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }))
    }

    /// Runs store calls off the async threads.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Arc<Core>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let core = self.0.clone();
        self.0.tasks.spawn_blocking(move || work(&core)).await.unwrap_or_else(|error| {
            tracing::error!("a store call ended early: {error}");
            Err(Error::internal("Logvane met a fault of its own; its log has the details")
                .because(Reason::OwnFault))
        })
    }

    /// Does a chore again and again. One that fails is just done again next time.
    fn repeat<F: Future<Output = Result<()>> + Send>(
        &self,
        every: Duration,
        chore: impl Fn(Self) -> F + Send + 'static,
    ) {
        let service = self.clone();
        self.spawn(async move {
            loop {
                tokio::time::sleep(every).await;
                if let Err(error) = chore(service.clone()).await {
                    tracing::debug!("a chore waits for the store: {error}");
                }
            }
        });
    }

    /// Runs a background task until it ends or the service stops.
    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) -> tokio::task::AbortHandle {
        self.0.tasks.spawn(self.0.stopping.clone().run_until_cancelled_owned(task)).abort_handle()
    }
}

/// Checks text that will be an id or a name in pages and URLs.
fn check_name(what: &str, name: &str) -> Result<()> {
    let most = logvane_model::limits::NAME_BYTES;
    if name.trim().is_empty() || name.chars().any(char::is_control) {
        Err(Error::invalid(format!("the {what} is empty or holds control characters; give it as plain text")))
    } else if name.len() > most {
        Err(Error::too_large(format!("the {what} is longer than {most} bytes; shorten it")))
    } else {
        Ok(())
    }
}

/// A short id that is the same for the same parts, on every server.
fn digest(parts: &[&str]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(parts.join("\0").as_bytes()))
}
