//! The consumer group that fills the store. An offset is committed only after its record is durable.

use std::{
    collections::{HashMap, hash_map::Entry},
    time::{Duration, Instant},
};

use logvane_model::Time;
use logvane_store::{Batch, Destination, FlumeRows, Writer};
use rdkafka::{
    Message as _, Offset, TopicPartitionList,
    consumer::{CommitMode, Consumer as _},
    error::KafkaError,
    message::BorrowedMessage,
};

use super::{
    SessionError, Shared,
    client::{self, Consumer, Context, Topics},
    expiry,
    held::Held,
};
use crate::{Message, Partition};

/// How long a record waits to be stored when the topic has been read to its end.
const FRESH_FLUSH: Duration = Duration::from_secs(1);
/// And during a catch-up, where waiting makes full blocks.
const BULK_FLUSH: Duration = Duration::from_secs(5);
const IDLE_POLL: Duration = Duration::from_millis(100);
/// How often a quiet session looks for new topics and for a broker that has gone.
const CHECK_EVERY: Duration = Duration::from_secs(3);

pub fn run(shared: &Shared) {
    let mut config = client::config(&shared.settings, &shared.store);
    let consumer = config
        .set("statistics.interval.ms", "2000")
        .create_with_context(Context::reporting_to(&shared.vitals));
    if let Err(error) = consumer.map_err(Into::into).and_then(|consumer| Session::run(shared, &consumer)) {
        shared.fail(error.to_string());
    }
}

struct Session<'a> {
    shared: &'a Shared,
    consumer: &'a Consumer,
    topics: Topics,
    writer: Writer<'a>,
    /// By the topic's place in the settings, and the partition's number.
    partitions: HashMap<(usize, i32), Reading>,
    held: Held,
    flume_rows: FlumeRows,
    unstored: Option<Unstored>,
    checked: Instant,
    /// What the consumer has complained of since the last check.
    complaint: Option<KafkaError>,
}

/// The records that were read and are not durable yet.
struct Unstored {
    since: Instant,
    count: u64,
    /// When the last was sent to Kafka.
    sent: Option<Time>,
}

struct Reading {
    partition: Partition,
    next: u64,
}

impl Session<'_> {
    fn run(shared: &Shared, consumer: &Consumer) -> Result<(), SessionError> {
        let topics = client::topics(consumer, &shared.settings)?;
        if topics.is_empty() {
            return Err(SessionError::Other(missing_topics(shared, &topics).unwrap_or_default()));
        }
        consumer.subscribe(&topics.keys().map(String::as_str).collect::<Vec<_>>())?;
        let mut session = Session {
            shared,
            consumer,
            topics,
            writer: Writer::new(&*shared.store),
            partitions: HashMap::new(),
            held: Held::default(),
            flume_rows: FlumeRows::default(),
            unstored: None,
            checked: Instant::now(),
            complaint: None,
        };
        while !shared.is_stopping() && session.step()? {}
        session.commit(CommitMode::Sync).map(drop)
    }

    /// Says whether the session can go on.
    fn step(&mut self) -> Result<bool, SessionError> {
        let ready = self.consumer.poll(Duration::ZERO);
        let flush_after = if ready.is_some() { BULK_FLUSH } else { FRESH_FLUSH };
        let polled = ready.or_else(|| self.consumer.poll(IDLE_POLL));
        if self.consumer.context().take_rebalanced() {
            // Another member may read on from here, so no block may reach across this moment.
            self.flush()?;
            self.partitions.clear();
            self.held.release(self.consumer)?;
        }
        match polled {
            Some(Ok(message)) if !self.append(&message)? => return self.flush().map(|()| false),
            Some(Err(error @ KafkaError::MessageConsumptionFatal(_))) => return Err(error.into()),
            Some(Err(error)) => self.complaint = Some(error),
            _ => {}
        }
        let is_due = match &self.unstored {
            Some(Unstored { since, .. }) => since.elapsed() >= flush_after,
            None => self.checked.elapsed() >= CHECK_EVERY,
        };
        if is_due { self.commit(CommitMode::Async) } else { Ok(true) }
    }

    /// Says no if the partition's offsets have started over, which needs a new session.
    fn append(&mut self, message: &BorrowedMessage<'_>) -> Result<bool, SessionError> {
        let (name, number) = (message.topic(), message.partition());
        if self.held.has(name, number) {
            return Ok(true);
        }
        let index = self.shared.settings.topics.iter().position(|topic| topic == name).unwrap_or(0);
        let message = client::message(message);
        let reading = match self.partitions.entry((index, number)) {
            Entry::Occupied(reading) => reading.into_mut(),
            Entry::Vacant(slot) => {
                // The topic may have been made anew since the session began.
                let Some(topic) = client::topics(self.consumer, &self.shared.settings)?.remove(name) else {
                    return Ok(false);
                };
                let (partition, _) =
                    client::open_partition(self.shared, self.consumer, (name, topic), number)?;
                self.writer.begin(partition.source(), message.offset);
                let next = expiry::stored_until(&self.shared.store, partition.source())?.unwrap_or(u64::MAX);
                slot.insert(Reading { partition, next: next.min(message.offset) })
            }
        };
        if message.offset < reading.next {
            self.partitions.clear();
            return Ok(false);
        }
        let source = reading.partition.source();
        // Transactions leave gaps of one all the time; an expiry follows a pause.
        if message.offset > reading.next + u64::from(self.unstored.is_some()) {
            expiry::check_gap(
                &self.shared.store,
                self.consumer,
                (name, number),
                source,
                reading.next..message.offset,
            )?;
        }
        if Batch::is_newer(message.value) {
            reading.next = message.offset;
            self.held.hold(self.consumer, name, number, message.offset)?;
            return Ok(true);
        }
        let mut append = |message: &Message<'_>| {
            reading
                .partition
                .read(message, |time, event| self.writer.append(source, message.offset, time, event))
        };
        let is_batch = Batch::is_one(message.value);
        match is_batch.then(|| Batch::from_bytes(message.value)) {
            None => append(&message)?,
            Some(Ok(batch)) => self.shared.store.store(batch).map(drop)?,
            // No upgrade mends a damaged one, so the loss is recorded in its place.
            Some(Err(error)) => {
                let note = format!("[ERROR] Logvane skipped a collector's message: {error}");
                append(&Message { value: note.as_bytes(), ..message })?;
            }
        }
        reading.next = message.offset + 1;
        if !is_batch && self.shared.settings.flume_topic.as_deref() == Some(name) {
            self.flume_rows.add(&self.shared.store, message.value, message.offset)?;
        }
        let unstored =
            self.unstored.get_or_insert_with(|| Unstored { since: Instant::now(), count: 0, sent: None });
        (unstored.count, unstored.sent) = (unstored.count + 1, message.timestamp);
        Ok(true)
    }

    fn flush(&mut self) -> Result<(), SessionError> {
        if let Some(Unstored { count, sent, .. }) = self.unstored.take() {
            self.writer.commit(None)?;
            self.flume_rows.write(&self.shared.store)?;
            self.shared.vitals.lock().note_stored(count, sent);
            self.shared.live.wake_followers();
        }
        Ok(())
    }

    /// Stores what was read, then commits it. Says no if the topics are not what they were.
    fn commit(&mut self, mode: CommitMode) -> Result<bool, SessionError> {
        self.flush()?;
        // An offset of the old topic would skip records of one that was made anew.
        let topics = client::topics(self.consumer, &self.shared.settings)?;
        let ids =
            |topics: &Topics| topics.iter().map(|(name, topic)| (name.clone(), topic.id)).collect::<Vec<_>>();
        if ids(&topics) != ids(&self.topics) {
            return Ok(false);
        }
        let mut offsets = TopicPartitionList::new();
        for ((index, number), reading) in &self.partitions {
            let topic = &self.shared.settings.topics[*index];
            offsets.add_partition_offset(topic, *number, Offset::Offset(reading.next as i64))?;
        }
        if offsets.count() > 0
            && let Err(error) = self.consumer.commit(&offsets, mode)
        {
            // It only costs a replay, which adds nothing.
            tracing::debug!("Kafka refused a commit: {error}");
        }
        let complaint = self.complaint.take().map(|error| SessionError::from(error).to_string());
        self.shared.set_problem(
            complaint.or_else(|| self.held.problem()).or_else(|| missing_topics(self.shared, &topics)),
        );
        self.checked = Instant::now();
        Ok(true)
    }
}

fn missing_topics(shared: &Shared, topics: &Topics) -> Option<String> {
    let name = shared.settings.topics.iter().find(|name| !topics.contains_key(*name))?;
    Some(format!("Kafka has no topic {name} yet; it is read once it exists, or name another with --topic"))
}
