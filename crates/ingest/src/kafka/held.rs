//! Partitions that wait at a batch from a newer collector, until this server is upgraded.

use std::collections::BTreeSet;

use rdkafka::{Offset, TopicPartitionList, consumer::Consumer as _, error::KafkaResult};

use super::client::{Consumer, REQUEST_TIMEOUT};

/// By topic and number.
#[derive(Default)]
pub struct Held(BTreeSet<(String, i32)>);

impl Held {
    /// Stops fetching a partition. If it is ever fetched again, that starts at `offset`.
    pub fn hold(&mut self, consumer: &Consumer, topic: &str, number: i32, offset: u64) -> KafkaResult<()> {
        self.0.insert((topic.into(), number));
        consumer.pause(&self.as_list())?;
        consumer.seek(topic, number, Offset::Offset(offset as i64), REQUEST_TIMEOUT)
    }

    pub fn has(&self, topic: &str, number: i32) -> bool {
        self.0.iter().any(|held| held.0 == topic && held.1 == number)
    }

    /// For a rebalance, after which an upgraded server may have read on.
    pub fn release(&mut self, consumer: &Consumer) -> KafkaResult<()> {
        if !self.0.is_empty() {
            consumer.resume(&self.as_list())?;
            self.0.clear();
        }
        Ok(())
    }

    pub fn problem(&self) -> Option<String> {
        let names: Vec<_> = self.0.iter().map(|(topic, number)| format!("{topic}/{number}")).collect();
        (!names.is_empty()).then(|| {
            format!(
                "reading {} waits at a batch from a collector that is newer than this server; \
                 upgrade the server before Kafka deletes it. Other partitions are still read",
                names.join(", ")
            )
        })
    }

    fn as_list(&self) -> TopicPartitionList {
        let mut list = TopicPartitionList::new();
        for (topic, number) in &self.0 {
            list.add_partition(topic, *number);
        }
        list
    }
}
