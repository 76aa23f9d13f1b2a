//! How the group's consumer is doing.

use logvane_model::Time;
use rdkafka::Statistics;

/// Records that have waited longer than this mean that ingest is behind.
const BEHIND_MILLIS: i64 = 60_000;
/// Fewer than this are stored within a moment, however old they are.
const BEHIND_RECORDS: u64 = 10_000;

#[derive(Clone, Debug, Default)]
pub struct KafkaVitals {
    /// Why records are not being stored right now.
    pub problem: Option<String>,
    /// Messages stored since the server started, replays included.
    pub stored: u64,
    /// Sessions that ended in an error.
    pub failures: u64,
    /// Messages not read yet, in this server's partitions.
    pub lag: u64,
    /// When the last stored message was sent.
    last_sent: Option<Time>,
}

impl KafkaVitals {
    /// The lag, if it is worth telling users.
    pub fn behind(&self) -> Option<u64> {
        let is_old = self.last_sent.is_some_and(|sent| sent < Time::now().plus_millis(-BEHIND_MILLIS));
        (is_old && self.lag >= BEHIND_RECORDS).then_some(self.lag)
    }

    pub(super) fn note_stored(&mut self, count: u64, sent: Option<Time>) {
        (self.stored, self.last_sent) = (self.stored + count, sent);
    }

    pub(super) fn note_lag(&mut self, statistics: &Statistics) {
        let partitions = statistics.topics.values().flat_map(|topic| topic.partitions.values());
        // librdkafka writes a negative number for an offset that it does not know yet.
        let lags =
            partitions.filter(|partition| partition.desired && partition.hi_offset >= 0).map(|partition| {
                partition.hi_offset
                    - partition.app_offset.max(partition.committed_offset).max(partition.lo_offset).max(0)
            });
        self.lag = lags.map(|lag| lag.max(0) as u64).sum();
    }
}
