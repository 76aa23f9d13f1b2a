//! How this server is doing, for its pages and for monitoring. Nothing here waits for the store.

use std::time::Duration;

use logvane_ingest::{Expired, Kafka, KafkaVitals};
use logvane_model::{Overview, Result, StoreKind, StoreWarnings, Time};
use logvane_store::FactKey;

use crate::{Caller, Core, Right, Service};

const PROBE_EVERY: Duration = Duration::from_secs(3);
/// A store that takes longer than this to answer counts as down.
const PROBE_PATIENCE: Duration = Duration::from_secs(5);
const MISSED_SHOWN_MILLIS: i64 = 7 * 86_400_000;

/// What the latest look at the store found.
#[derive(Clone, Default)]
pub(crate) struct Probe {
    problem: Option<String>,
    missed_records: u64,
    pub warnings: StoreWarnings,
    pub store_bytes: Option<u64>,
}

pub struct Vitals {
    pub overview: Overview,
    /// Missing without Kafka.
    pub kafka: Option<KafkaVitals>,
    /// Missing on HBase.
    pub store_bytes: Option<u64>,
    pub followers: usize,
    /// Those that read messages' text, running or waiting.
    pub searches: usize,
}

impl Service {
    pub async fn overview(&self, caller: &Caller) -> Result<Overview> {
        Ok(self.vitals(caller).await?.overview)
    }

    pub async fn vitals(&self, caller: &Caller) -> Result<Vitals> {
        caller.require(Right::Read)?;
        let (core, Probe { problem, missed_records, warnings, store_bytes }) =
            (&self.0, self.0.probe.lock().clone());
        let topics = core.kafka.lock().as_ref().map(|kafka| kafka.topics().to_vec());
        let kafka = core.kafka.lock().as_ref().map(Kafka::vitals);
        let overview = Overview {
            recording: core.recording,
            caller: caller.identity(),
            store: if core.store.is_shared() { StoreKind::Hbase } else { StoreKind::Embedded },
            topics: topics.unwrap_or_default(),
            ingest_problem: kafka.as_ref().and_then(|kafka| kafka.problem.clone()),
            ingest_behind: kafka.as_ref().and_then(KafkaVitals::behind),
            missed_records,
            store_problem: problem,
            store_warnings: StoreWarnings { damage: core.store.damage(), ..warnings },
            clusters: core.clusters.list(),
        };
        Ok(Vitals {
            overview,
            kafka,
            store_bytes,
            followers: core.turns.followers(),
            searches: core.turns.searches(),
        })
    }

    pub(crate) async fn keep_probing(&self) -> Result<()> {
        self.blocking(|core| core.probe_store()).await?;
        self.repeat(PROBE_EVERY, |service| async move {
            let mut probing = std::pin::pin!(service.blocking(|core| core.probe_store()));
            if tokio::time::timeout(PROBE_PATIENCE, &mut probing).await.is_ok() {
                return Ok(());
            }
            service.0.probe.lock().problem.get_or_insert("the store does not answer".into());
            probing.await
        });
        Ok(())
    }
}

impl Core {
    fn probe_store(&self) -> Result<()> {
        let expired = self.store.catalog().list::<Expired>(&FactKey::ALL);
        let mut probe = self.probe.lock();
        probe.problem = expired.as_ref().err().map(ToString::to_string);
        let recent = expired?
            .into_iter()
            .filter(|expired| expired.noticed > Time::now().plus_millis(-MISSED_SHOWN_MILLIS));
        probe.missed_records = recent.map(|expired| expired.offsets.end - expired.offsets.start).sum();
        Ok(())
    }
}
