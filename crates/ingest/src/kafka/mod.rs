//! Kafka as a source: a consumer group that fills the store, and a consumer of this server's own
//! that feeds its live tail.
//!
//! Each runs in sessions. Whatever goes wrong ends the session, and the next one starts again from
//! what is durable.

mod client;
mod expiry;
mod group;
mod held;
mod tail;
mod topic_id;
mod vitals;
mod zone;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use logvane_model::Error;
use logvane_parse::Settings;
use logvane_store::{Store, StoreError};
use parking_lot::Mutex;
use rdkafka::error::KafkaError;

pub use self::{expiry::Expired, vitals::KafkaVitals};
use crate::Live;

const RETRY_AFTER: Duration = Duration::from_secs(1);
const PANICKED: &str =
    "reading Kafka met a fault of Logvane's own, and starts over; the server's log has the details";

#[derive(Clone)]
pub struct KafkaSettings {
    pub brokers: String,
    pub topics: Vec<String>,
    /// Passed to librdkafka as they are. They can hold secrets.
    pub options: Vec<(String, String)>,
    pub reading: Settings,
    /// Otherwise the zone in `reading` is this machine's, and yields to the one that a topic has.
    pub zone_is_given: bool,
    /// The topic whose messages are also written to the store's Flume table.
    pub flume_topic: Option<String>,
}

/// Reads Kafka until it is dropped, which stores what was read and leaves the group.
pub struct Kafka {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    settings: KafkaSettings,
    store: Arc<Store>,
    live: Arc<Live>,
    stopping: AtomicBool,
    vitals: Arc<Mutex<KafkaVitals>>,
}

/// Why a session ended.
#[derive(Debug, thiserror::Error)]
enum SessionError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("Kafka failed: {0}")]
    Kafka(#[from] KafkaError),
    #[error("{0}")]
    Other(String),
}

impl Kafka {
    /// Fails at once on settings that librdkafka refuses. A broker that is down is waited for.
    pub fn start(settings: KafkaSettings, store: Arc<Store>, live: Arc<Live>) -> Result<Self, Error> {
        client::check(&settings, &store)?;
        store.begin_change_over()?;
        for topic in &settings.topics {
            zone::choose(&store, &settings, topic)?;
        }
        let shared = Arc::new(Shared {
            settings,
            store,
            live,
            stopping: AtomicBool::new(false),
            vitals: Arc::default(),
        });
        let spawn = |name: &str, run: fn(&Shared)| {
            let shared = shared.clone();
            let thread = thread::Builder::new().name(name.into()).spawn(move || {
                while !shared.is_stopping() {
                    // A session shares nothing that a panic could leave half changed.
                    if panic::catch_unwind(AssertUnwindSafe(|| run(&shared))).is_err() {
                        shared.fail(PANICKED.into());
                    }
                }
            });
            thread.map_err(|error| Error::internal(format!("cannot start a thread: {error}")))
        };
        let threads = vec![spawn("kafka-group", group::run)?, spawn("kafka-tail", tail::run)?];
        Ok(Self { shared, threads })
    }

    pub fn topics(&self) -> &[String] {
        &self.shared.settings.topics
    }

    pub fn vitals(&self) -> KafkaVitals {
        self.shared.vitals.lock().clone()
    }
}

impl Drop for Kafka {
    fn drop(&mut self) {
        self.shared.stopping.store(true, Ordering::Relaxed);
        for thread in self.threads.drain(..) {
            thread.thread().unpark();
            if thread.join().is_err() {
                tracing::error!("a Kafka reader had stopped with a panic");
            }
        }
    }
}

impl Shared {
    fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }

    /// Shows why a session ended, and waits before the next.
    fn fail(&self, problem: String) {
        self.vitals.lock().failures += 1;
        self.set_problem(Some(problem));
        thread::park_timeout(RETRY_AFTER);
    }

    /// Logs a problem when it first appears and when it is gone, and not in between.
    fn set_problem(&self, problem: Option<String>) {
        let known = &mut self.vitals.lock().problem;
        match &problem {
            _ if *known == problem => return,
            Some(problem) => tracing::warn!("{problem}"),
            None => tracing::info!("Kafka's records are being stored again"),
        }
        *known = problem;
    }
}
