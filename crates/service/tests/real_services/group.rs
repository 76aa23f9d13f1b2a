use std::{ops::Range, sync::atomic::AtomicBool};

use logvane_store::{
    Engine, Result, StoreError,
    engine::{Embedded, Entry, Row, Space},
};
use rdkafka::{
    Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer},
};
use tempfile::TempDir;

use crate::*;

pub fn in_group(mut settings: KafkaSettings, group: &str) -> KafkaSettings {
    settings.options.push(("group.id".into(), group.into()));
    settings
}

pub fn committed(topic: &Topic, group: &str) -> i64 {
    let consumer: BaseConsumer = client().set("group.id", group).create().unwrap();
    let mut partitions = TopicPartitionList::new();
    partitions.add_partition_range(&topic.name, 0, PARTITIONS - 1);
    let offsets = consumer.committed_offsets(partitions, Duration::from_secs(30)).unwrap();
    offsets
        .elements()
        .iter()
        .map(|partition| if let Offset::Offset(next) = partition.offset() { next } else { 0 })
        .sum()
}

#[tokio::test(flavor = "multi_thread")]
async fn every_codec_is_read_from_the_earliest_offset_and_a_replay_adds_nothing() {
    let (mut topic, store) = (Topic::new().await, hbase_store(&new_name()));
    for (from, codec) in (0..).step_by(300).zip(["none", "gzip", "snappy", "lz4", "zstd"]) {
        topic.producer = client().set("compression.codec", codec).set("linger.ms", "100").create().unwrap();
        topic.send(from..from + 300);
    }
    for group in [new_name(), new_name()] {
        let service = serve(&store, in_group(topic.settings(), &group)).await;
        eventually("the group commits", async || committed(&topic, &group) == 1500).await;
        assert_eq!(numbers(&stored(&service, 1500).await), Vec::from_iter(0..1500));
        service.stop().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn odd_messages_are_kept_and_a_replay_keeps_its_first_settings() {
    let (topic, store) = (Topic::new().await, hbase_store(&new_name()));
    let zoneless = "2027-01-02 10:00:00,000 INFO  [main] [] demo.Job [] - zoneless\n";
    let send = |value: &[u8]| {
        let record = BaseRecord::<(), _>::to(&topic.name)
            .partition(0)
            .timestamp(Time::now().millis() / 3_600_000 * 3_600_000);
        topic.producer.send(record.payload(value)).unwrap();
        topic.producer.flush(Duration::from_secs(30)).unwrap();
    };
    [&b"bad \xD6\xD0\xFF"[..], b"", zoneless.as_bytes()].into_iter().for_each(send);
    let service = serve(&store, topic.settings()).await;
    let first = stored(&service, 3).await;
    service.stop().await;
    let odd = first.iter().find(|record| record.message.starts_with("bad")).unwrap();
    assert_eq!((odd.message.as_str(), odd.time.millis() % 3_600_000), ("bad \u{fffd}\u{fffd}\u{fffd}", 0));
    assert_eq!(odd.process.as_ref(), Some(&topic.name));

    let group = new_name();
    let reading = Settings::new(None, Some("+14:00"), None).unwrap();
    let service = serve(&store, in_group(KafkaSettings { reading, ..topic.settings() }, &group)).await;
    eventually("the replay commits", async || committed(&topic, &group) == 3).await;
    send(zoneless.as_bytes());
    let times = stored(&service, 4)
        .await
        .into_iter()
        .filter(|record| record.message == "zoneless")
        .map(|record| record.time.to_string());
    assert_eq!(Vec::from_iter(times), ["2027-01-01T20:00:00.000Z", "2027-01-02T10:00:00.000Z"]);
    service.stop().await;
}

/// An embedded engine whose writes of blocks meet a fault while the flag is set.
struct Faulty(Embedded, AtomicBool, fn() -> StoreError);

impl Engine for Faulty {
    fn put(&self, rows: Vec<Row>) -> Result<()> {
        if self.1.load(Ordering::SeqCst) && rows.iter().any(|row| row.body.is_some()) {
            return Err(self.2());
        }
        self.0.put(rows)
    }
    fn scan(&self, space: Space, keys: Range<Vec<u8>>) -> Result<Vec<Entry>> {
        self.0.scan(space, keys)
    }
    fn head(&self, space: Space, key: &[u8]) -> Result<Option<Vec<u8>>> {
        self.0.head(space, key)
    }
    fn bodies(&self, space: Space, keys: &[Vec<u8>]) -> Result<Vec<Option<Vec<u8>>>> {
        self.0.bodies(space, keys)
    }
    fn delete(&self, space: Space, keys: Vec<Vec<u8>>) -> Result<()> {
        self.0.delete(space, keys)
    }
    fn drop_day(&self, day: u32, prefixes: &[Vec<u8>]) -> Result<()> {
        self.0.drop_day(day, prefixes)
    }
    fn purge(&self, spaces: &[Space]) -> Result<()> {
        self.0.purge(spaces)
    }
    fn is_shared(&self) -> bool {
        false
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_committed_while_the_store_fails() {
    waits_out(|| StoreError::Unavailable("the disk is full".into()), "the disk is full").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_panic_is_shown_and_reading_starts_over() {
    waits_out(|| panic!("a bug"), "a fault of Logvane's own").await;
}

async fn waits_out(fault: fn() -> StoreError, shown: &str) {
    let (topic, folder, group) = (Topic::new().await, TempDir::new().unwrap(), new_name());
    let engine = Arc::new(Faulty(Embedded::open(folder.path()).unwrap(), true.into(), fault));
    topic.send(0..100);
    let service =
        serve(&Arc::new(Store::on(engine.clone()).unwrap()), in_group(topic.settings(), &group)).await;
    let problem = async || service.overview(ME).await.unwrap().ingest_problem;
    eventually("the problem is shown", async || {
        problem().await.is_some_and(|problem| problem.contains(shown))
    })
    .await;
    assert_eq!(committed(&topic, &group), 0);

    engine.1.store(false, Ordering::SeqCst);
    assert_eq!(numbers(&stored(&service, 100).await), Vec::from_iter(0..100));
    eventually("the problem is gone", async || problem().await.is_none() && committed(&topic, &group) == 100)
        .await;
    service.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_topic_that_is_made_anew_is_a_new_source() {
    let (mut topic, store) = (Topic::new().await, hbase_store(&new_name()));
    topic.send(0..30);
    let service = serve(&store, topic.settings()).await;
    stored(&service, 30).await;
    topic.admin.delete_topics(&[&topic.name], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
    let problem = async || service.overview(ME).await.unwrap().ingest_problem.unwrap_or_default();
    eventually("the missing topic is named", async || problem().await.contains("no topic")).await;
    topic.create().await;
    topic.producer = client().create().unwrap();
    topic.send(30..90);
    assert_eq!(numbers(&stored(&service, 90).await), Vec::from_iter(0..90));
    service.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_servers_share_a_topic_through_rebalances() {
    let (topic, table) = (Topic::new().await, new_name());
    let first = serve(&hbase_store(&table), topic.settings()).await;
    topic.send(0..500);
    stored(&first, 500).await;
    let second = serve(&hbase_store(&table), topic.settings()).await;
    for batch in 5..50 {
        topic.send(batch * 100..batch * 100 + 100);
        tokio::time::sleep(Duration::from_millis(100)).await;
        if batch == 35 {
            first.stop().await;
        }
    }
    assert_eq!(numbers(&stored(&second, 5000).await), Vec::from_iter(0..5000));
    second.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_option_is_named_without_its_value() {
    let (topic, store) = (Topic::new().await, hbase_store(&new_name()));
    for (key, value) in [("sasl.pasword", "hunter2"), ("enable.auto.commit", "true")] {
        let kafka = KafkaSettings { options: vec![(key.into(), value.into())], ..topic.settings() };
        let error = Service::start(store.clone(), Duties { kafka: Some(kafka), ..Duties::default() })
            .await
            .err()
            .unwrap();
        assert!(error.message.contains(key) && !error.message.contains(value), "{error}");
    }
}
