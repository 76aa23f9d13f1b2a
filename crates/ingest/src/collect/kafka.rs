//! Kafka as a destination: batches that fit a broker's default limit, in order, under one key.

use std::time::Duration;

use logvane_model::{Error, SourceId, limits};
use logvane_parse::cut_to;
use logvane_store::{Batch, Destination, FileCheckpoint, LeftOut, OpenRecord, Result, Source};
use parking_lot::Mutex;
use rdkafka::{
    ClientConfig, ClientContext,
    error::{KafkaError, RDKafkaErrorCode},
    producer::{BaseProducer, BaseRecord, DeliveryResult, Producer, ProducerContext},
};

use super::{Batches, Outlet, Placed};

/// Under librdkafka's limit of 1,000,000 and the broker's of 1 MiB, with room for the key.
const MESSAGE_BYTES: usize = 990_000;
/// A block cannot be split, so even one that does not compress must fit: this and one more record.
const BLOCK_BYTES: usize = 384 << 10;
const RECORD_BYTES: usize = 512 << 10;
/// What a record takes in a block beside its text.
const ROW_BYTES: usize = 64;
/// The MDC entries that a record over the limit keeps.
const KEPT_ENTRIES: usize = 32;

const DEFAULTS: [(&str, &str); 5] = [
    ("client.id", "logvane-collect"),
    ("linger.ms", "0"),
    ("message.timeout.ms", "10000"),
    ("enable.idempotence", "true"),
    ("log_level", "0"),
];

pub struct KafkaSender {
    producer: BaseProducer<Receipts>,
    brokers: String,
    topic: String,
    /// One key is one partition, which keeps each source's batches in order.
    key: String,
}

#[derive(Default)]
struct Receipts(Mutex<Option<std::result::Result<(), KafkaError>>>);

impl ClientContext for Receipts {
    fn error(&self, _error: KafkaError, reason: &str) {
        tracing::debug!("librdkafka: {reason}");
    }
}

impl ProducerContext for Receipts {
    type DeliveryOpaque = ();

    fn delivery(&self, outcome: &DeliveryResult<'_>, (): ()) {
        *self.0.lock() = Some(outcome.as_ref().map(drop).map_err(|(error, _)| error.clone()));
    }
}

impl KafkaSender {
    pub fn new(
        brokers: String,
        topic: String,
        options: &[(String, String)],
        key: String,
    ) -> logvane_model::Result<Self> {
        let mut config = ClientConfig::new();
        let given = options.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        for (key, value) in DEFAULTS.into_iter().chain(given) {
            config.set(key, value);
        }
        // An error's value may be a secret.
        let producer = config
            .set("bootstrap.servers", &brokers)
            .create_with_context(Receipts::default())
            .map_err(|error| match error {
                KafkaError::ClientConfig(_, reason, key, _) => {
                    Error::invalid(format!("--kafka-option {key}: {reason}"))
                }
                error => Error::invalid(format!("{error}; check --kafka-option")),
            })?;
        Ok(Self { producer, brokers, topic, key })
    }

    fn send(&self, message: &[u8]) -> std::result::Result<(), KafkaError> {
        self.producer
            .send(BaseRecord::to(&self.topic).key(&self.key).payload(message))
            .map_err(|(error, _)| error)?;
        loop {
            self.producer.poll(Duration::from_millis(1));
            if let Some(outcome) = self.producer.context().0.lock().take() {
                return outcome;
            }
        }
    }

    fn explained(&self, error: &KafkaError) -> Error {
        let what = format!("cannot send to topic {} of Kafka at {}: {error}", self.topic, self.brokers);
        match error.rdkafka_error_code() {
            Some(RDKafkaErrorCode::MessageSizeTooLarge) => {
                Error::too_large(format!("{what}; the topic must take messages of 1 MiB"))
            }
            // This producer can send nothing more, but a new one can.
            Some(RDKafkaErrorCode::Fatal) => Error::invalid(format!("{what}; start the collector again")),
            _ => Error::unavailable(format!("{what}; check --kafka and that the topic exists")),
        }
    }
}

impl Destination for KafkaSender {
    fn store(&self, batch: Batch) -> Result<LeftOut> {
        let sent = batch.into_pieces(MESSAGE_BYTES).iter().try_for_each(|piece| self.send(piece));
        sent.map_err(|error| self.explained(&error))?;
        Ok(LeftOut::default())
    }

    /// A topic cannot be asked.
    fn checkpoints(&self, _fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        Ok(Vec::new())
    }

    fn forget(&self, _source: SourceId) -> Result<()> {
        Err(Error::invalid("a source cannot be removed through Kafka; use `logvane forget`").into())
    }
}

/// Keeps each block small enough for one Kafka message.
pub struct SmallBatches<'a> {
    batches: Batches<'a>,
    bytes: usize,
}

impl<'a> SmallBatches<'a> {
    pub fn new(batches: Batches<'a>) -> Self {
        Self { batches, bytes: 0 }
    }
}

impl Outlet for SmallBatches<'_> {
    fn append(&mut self, record: Placed<'_>) -> Result<()> {
        let cut;
        let mut record = record;
        let event = &mut record.event;
        let fields = [event.site.logger, event.origin.thread, event.origin.host, event.task];
        let entries = event.origin.mdc.iter().flat_map(|(key, value)| [*key, *value]);
        let beside = entries.chain(fields).map(str::len).sum::<usize>() + ROW_BYTES;
        if beside > limits::NAME_BYTES * KEPT_ENTRIES * 2 {
            event.origin.mdc.truncate(KEPT_ENTRIES);
            let entries = event.origin.mdc.iter_mut().flat_map(|(key, value)| [key, value]);
            let fields =
                [&mut event.site.logger, &mut event.origin.thread, &mut event.origin.host, &mut event.task];
            for text in entries.chain(fields) {
                *text = &text[..text.floor_char_boundary(limits::NAME_BYTES)];
            }
            event.origin.mdc.push(("cut", "Logvane shortened this record's fields to fit Kafka"));
        }
        if event.message.len() > RECORD_BYTES {
            cut = cut_to(event.message, RECORD_BYTES, '\n');
            event.message = &cut;
        }
        self.bytes += event.message.len() + beside;
        self.batches.append(record)?;
        if self.bytes >= BLOCK_BYTES { self.commit(Vec::new()) } else { Ok(()) }
    }

    fn commit(&mut self, checkpoints: Vec<FileCheckpoint>) -> Result<()> {
        self.bytes = 0;
        self.batches.commit(checkpoints)
    }

    fn replaces(&self) -> bool {
        self.batches.replaces()
    }

    fn introduce(&mut self, source: Source) {
        self.batches.introduce(source);
    }

    fn withdraw(&mut self, record: &OpenRecord) {
        self.batches.withdraw(record);
    }
}
