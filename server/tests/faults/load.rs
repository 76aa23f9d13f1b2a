//! Sends numbered lines steadily, each exactly once, also across a broker's restart.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use rdkafka::{
    ClientConfig,
    producer::{BaseProducer, BaseRecord, Producer},
};

pub const TOPIC: &str = "_log_flink";
pub const NODES: u64 = 7;

/// About 2,000 a second.
const BURST: u64 = 40;
const PAUSE: Duration = Duration::from_millis(20);

pub struct Load {
    shared: Arc<(AtomicU64, AtomicBool)>,
    thread: JoinHandle<()>,
}

impl Load {
    pub fn start(brokers: &str) -> Self {
        let mut config = ClientConfig::new();
        config
            .set("bootstrap.servers", brokers)
            .set("enable.idempotence", "true")
            .set("queue.buffering.max.messages", "0");
        let producer: BaseProducer =
            config.set("message.timeout.ms", "0").set("reconnect.backoff.max.ms", "500").create().unwrap();
        let shared = Arc::<(AtomicU64, AtomicBool)>::default();
        let (start, state) = (logvane_model::Time::now().millis() as u64, shared.clone());
        let thread = thread::spawn(move || {
            while !state.1.load(Ordering::SeqCst) {
                let first = state.0.fetch_add(BURST, Ordering::SeqCst);
                for number in first..first + BURST {
                    let (node, time, process) =
                        (number % NODES, start + number, format!("tm-{}", number % 11));
                    let line = format!(
                        "soak.n{node}.{time}.1 2027-01-02 10:00:00.000 [main] INFO   demo.Job L:1 -{number}\n"
                    );
                    producer.send(BaseRecord::to(TOPIC).key(&process).payload(&line)).unwrap();
                }
                producer.poll(PAUSE);
            }
            producer.flush(Duration::from_secs(120)).unwrap();
        });
        Self { shared, thread }
    }

    pub fn sent(&self) -> u64 {
        self.shared.0.load(Ordering::SeqCst)
    }

    /// Returns how many were sent.
    pub fn stop(self) -> u64 {
        self.shared.1.store(true, Ordering::SeqCst);
        self.thread.join().unwrap();
        self.shared.0.load(Ordering::SeqCst)
    }
}
