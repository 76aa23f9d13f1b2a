//! librdkafka's settings, and what both consumers ask the brokers.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use logvane_model::{Error, Time};
use logvane_store::{SourceKind, Store};
use parking_lot::Mutex;
use rdkafka::{
    ClientConfig, ClientContext, Message as _, Statistics,
    config::RDKafkaLogLevel,
    consumer::{BaseConsumer, Consumer as _, ConsumerContext, Rebalance},
    error::{KafkaError, RDKafkaErrorCode},
    message::BorrowedMessage,
};

use super::{KafkaSettings, KafkaVitals, SessionError, Shared, topic_id::topic_id, zone};
use crate::{Message, Partition};

pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);

const DEFAULTS: [(&str, &str); 8] = [
    ("client.id", "logvane"),
    ("auto.offset.reset", "earliest"),
    // librdkafka has announced that its default will change.
    ("group.protocol", "classic"),
    // The partitions of a server that died are taken over this soon.
    ("session.timeout.ms", "10000"),
    ("heartbeat.interval.ms", "1000"),
    // The default pause of a second after a full queue slows a catch-up by a third.
    ("fetch.queue.backoff.ms", "10"),
    ("queued.max.messages.kbytes", "16384"),
    ("topic.metadata.refresh.interval.ms", "10000"),
];

/// With these on, offsets would be committed before their records are durable.
const FIXED: [(&str, &str); 2] = [("enable.auto.commit", "false"), ("enable.auto.offset.store", "false")];

pub type Consumer = BaseConsumer<Context>;

#[derive(Default)]
pub struct Context {
    rebalanced: AtomicBool,
    /// librdkafka's own account of why a broker cannot be reached.
    last_failure: Mutex<Option<String>>,
    vitals: Arc<Mutex<KafkaVitals>>,
}

impl Context {
    pub fn reporting_to(vitals: &Arc<Mutex<KafkaVitals>>) -> Self {
        Self { vitals: vitals.clone(), ..Self::default() }
    }

    /// Whether partitions were given or taken since the last call.
    pub fn take_rebalanced(&self) -> bool {
        self.rebalanced.load(Ordering::Relaxed) && self.rebalanced.swap(false, Ordering::Relaxed)
    }
}

impl ClientContext for Context {
    fn log(&self, _level: RDKafkaLogLevel, facility: &str, message: &str) {
        tracing::debug!("librdkafka {facility}: {message}");
    }

    fn stats(&self, statistics: Statistics) {
        self.vitals.lock().note_lag(&statistics);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            // The rest says how long the attempt took, which would make each failure a new one.
            *self.last_failure.lock() = reason.split(" (after ").next().map(Into::into);
        }
    }
}

impl ConsumerContext for Context {
    fn pre_rebalance(&self, _consumer: &Consumer, _rebalance: &Rebalance<'_>) {
        self.rebalanced.store(true, Ordering::Relaxed);
    }
}

pub fn config(settings: &KafkaSettings, store: &Store) -> ClientConfig {
    let mut config = ClientConfig::new();
    // A group for each store: a new store starts at the earliest offset, and two never split a topic.
    config
        .set("bootstrap.servers", &settings.brokers)
        .set("group.id", format!("logvane-{:016x}", store.id()));
    if !store.is_shared() {
        // Only one process can have this store, so a restart need not wait for the last one's session.
        config.set("group.instance.id", format!("logvane-{:016x}", store.id()));
    }
    let given = settings.options.iter().map(|(key, value)| (key.as_str(), value.as_str()));
    for (key, value) in DEFAULTS.into_iter().chain(given.clone()).chain(FIXED) {
        config.set(key, value);
    }
    if config.get("group.protocol") == Some("consumer") {
        // That protocol leaves these to the broker, and refuses them.
        config.remove("session.timeout.ms").remove("heartbeat.interval.ms");
    }
    config
}

pub fn check(settings: &KafkaSettings, store: &Store) -> Result<(), Error> {
    let fixed =
        |(key, value): &&(String, String)| FIXED.iter().any(|fixed| fixed.0 == key && fixed.1 != value);
    if let Some((key, _)) = settings.options.iter().find(fixed) {
        return Err(Error::invalid(format!(
            "--kafka-option {key} cannot be changed: Logvane commits an offset once its record is durable"
        )));
    }
    // The client is made without brokers, so that nothing connects. An error's value may be a secret.
    match config(settings, store)
        .remove("bootstrap.servers")
        .create_with_context::<_, Consumer>(Context::default())
    {
        Ok(_) => Ok(()),
        Err(KafkaError::ClientConfig(_, reason, key, _)) => {
            Err(Error::invalid(format!("--kafka-option {key}: {reason}")))
        }
        Err(error) => Err(Error::invalid(format!("{error}; check --kafka-option"))),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topic {
    /// Changes when the topic is created anew, and its offsets start over.
    pub id: u128,
    pub partitions: i32,
}

/// The topics that exist, by name.
pub type Topics = BTreeMap<String, Topic>;

pub fn topics(consumer: &Consumer, settings: &KafkaSettings) -> Result<Topics, SessionError> {
    let mut topics = Topics::new();
    for name in &settings.topics {
        let metadata = consumer.fetch_metadata(Some(name), REQUEST_TIMEOUT).map_err(|error| {
            // Failures are reported through the queue, behind log events that end a poll with no time-out.
            let _ = (0..200).all(|_| matches!(consumer.poll(Duration::from_millis(20)), Some(Err(_))));
            let reason = consumer.context().last_failure.lock().take().unwrap_or_else(|| error.to_string());
            SessionError::Other(format!(
                "cannot reach Kafka at {}: {reason}; check --kafka and --kafka-option",
                settings.brokers
            ))
        })?;
        let Some(topic) = metadata.topics().first() else { continue };
        match topic.error().map(RDKafkaErrorCode::from) {
            None => {
                let id = topic_id(consumer.client(), name, REQUEST_TIMEOUT).map_err(|reason| {
                    SessionError::Other(format!("cannot describe Kafka topic {name}: {reason}"))
                })?;
                topics.insert(name.clone(), Topic { id, partitions: topic.partitions().len() as i32 });
            }
            Some(RDKafkaErrorCode::UnknownTopicOrPartition) => {}
            Some(code) => return Err(SessionError::Other(format!("cannot read Kafka topic {name}: {code}"))),
        }
    }
    Ok(topics)
}

/// Returns the partition and the offset at which it ends now.
pub fn open_partition(
    shared: &Shared,
    consumer: &Consumer,
    (name, topic): (&str, Topic),
    number: i32,
) -> Result<(Partition, u64), SessionError> {
    let (_, end) = consumer.fetch_watermarks(name, number, REQUEST_TIMEOUT)?;
    let id = SourceKind::Kafka.id(&(name, topic.id, number));
    let reading = zone::reading_of(&shared.store, &shared.settings, name)?;
    let partition = Partition::open(&shared.store, id, (name, number), &reading, end as u64)?;
    Ok((partition, end as u64))
}

pub fn message<'a>(message: &'a BorrowedMessage<'_>) -> Message<'a> {
    Message {
        offset: message.offset() as u64,
        key: message.key(),
        value: message.payload().unwrap_or_default(),
        timestamp: message.timestamp().to_millis().map(Time::from_millis),
    }
}
