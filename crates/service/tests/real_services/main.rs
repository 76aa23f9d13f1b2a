//! Real Kafka into the store and the live tail.

mod collector;
mod faults;
mod flume;
mod group;
mod secured;
mod servers;
mod tail;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use logvane_ingest::KafkaSettings;
use logvane_model::{LogFilter, Order, PageRequest, Record, Time};
use logvane_parse::Settings;
use logvane_service::{Caller, Duties, Service};
use logvane_store::Store;
use rdkafka::{
    ClientConfig,
    admin::{AdminClient, AdminOptions, NewTopic, TopicReplication},
    client::DefaultClientContext,
    producer::{BaseProducer, BaseRecord, Producer},
};

const ME: &Caller = &Caller::LOCAL;
const PARTITIONS: i32 = 3;

fn address_of(service: &str) -> String {
    std::env::var(format!("LOGVANE_TEST_{service}"))
        .expect("these tests need Kafka and HBase; `make test` starts them")
}

fn client() -> ClientConfig {
    ClientConfig::new().set("bootstrap.servers", address_of("KAFKA")).clone()
}

fn new_name() -> String {
    static NAMES: AtomicU32 = AtomicU32::new(0);
    format!("test_{}_{}", Time::now().millis(), NAMES.fetch_add(1, Ordering::Relaxed))
}

fn hbase_store(table: &str) -> Arc<Store> {
    Arc::new(Store::hbase(&address_of("HBASE"), table, None).unwrap())
}

struct Topic {
    name: String,
    admin: AdminClient<DefaultClientContext>,
    producer: BaseProducer,
}

impl Topic {
    async fn new() -> Self {
        let producer = client().set("enable.idempotence", "true").create().unwrap();
        let topic = Self { name: new_name(), admin: client().create().unwrap(), producer };
        topic.create().await;
        topic
    }

    async fn create(&self) {
        let topic = NewTopic::new(&self.name, PARTITIONS, TopicReplication::Fixed(1));
        self.admin.create_topics([&topic], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
    }

    /// Sends line `number` of run `run`, on node 1 if the number is even and else on node 10.
    fn send(&self, numbers: std::ops::Range<u64>) {
        for number in numbers {
            let (node, time) = ([1, 10][number as usize % 2], 1_798_884_000_000 + number);
            let line =
                format!("run.{node}.{time}.1 2027-01-02 10:00:00.000 [main] INFO   demo.Job L:1 -{number}\n");
            let record = BaseRecord::to(&self.name).key("tm").partition((number % PARTITIONS as u64) as i32);
            self.producer.send(record.payload(&line)).unwrap();
        }
        self.producer.flush(Duration::from_secs(30)).unwrap();
    }

    fn send_to(&self, partition: i32, value: &[u8]) {
        self.producer.send(BaseRecord::<(), _>::to(&self.name).partition(partition).payload(value)).unwrap();
        self.producer.flush(Duration::from_secs(30)).unwrap();
    }

    fn settings(&self) -> KafkaSettings {
        KafkaSettings {
            brokers: address_of("KAFKA"),
            topics: vec![self.name.clone()],
            options: vec![],
            reading: Settings::utc(),
            zone_is_given: true,
            flume_topic: None,
        }
    }
}

async fn serve(store: &Arc<Store>, kafka: KafkaSettings) -> Service {
    Service::start(store.clone(), Duties { kafka: Some(kafka), ..Duties::default() }).await.unwrap()
}

async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    for _ in 0..1200 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("not within a minute: {what}");
}

/// Waits for that many records, and returns all that there are, oldest first.
async fn stored(service: &Service, count: u64) -> Vec<Record> {
    let counted = async || service.count(ME, LogFilter::default()).await.unwrap().count;
    eventually("all records are stored", async || counted().await >= count).await;
    assert_eq!(counted().await, count);
    let page = PageRequest { limit: Some(10_000), order: Order::Asc, ..PageRequest::default() };
    service.logs(ME, LogFilter::default(), page).await.unwrap().records
}

fn numbers(records: &[Record]) -> Vec<u64> {
    records.iter().map(|record| record.message.parse().unwrap()).collect()
}
