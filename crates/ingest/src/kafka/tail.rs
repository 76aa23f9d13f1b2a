//! Feeds the live tail from the end of every partition, while anyone follows the logs.

use std::{
    collections::HashMap,
    thread,
    time::{Duration, Instant},
};

use logvane_model::SourceId;
use logvane_store::Batch;
use rdkafka::{Message as _, Offset, TopicPartitionList, consumer::Consumer as _};

use super::{
    RETRY_AFTER, SessionError, Shared,
    client::{self, Consumer, Context},
};
use crate::live::{Gathered, Live};

/// Records are gathered this long before followers are woken, so that a flood makes few messages.
const GATHER_FOR: Duration = Duration::from_millis(25);
const IDLE_POLL: Duration = Duration::from_millis(100);
const CHECK_EVERY: Duration = Duration::from_secs(5);
/// Going from page to page leaves moments with no follower.
const LINGER: Duration = Duration::from_secs(60);

pub fn run(shared: &Shared) {
    if !shared.live.has_followers() {
        return thread::park_timeout(IDLE_POLL);
    }
    if let Err(error) = session(shared) {
        // The group's consumer meets the same problem, and reports it.
        tracing::debug!("the live tail stopped: {error}");
        thread::park_timeout(RETRY_AFTER);
    }
}

/// However a session ends, followers go on from the store until there is a new one.
struct Feeding<'a>(&'a Live);

impl<'a> Feeding<'a> {
    fn start(live: &'a Live, starts: Vec<(SourceId, u64)>) -> Self {
        live.restart(starts);
        Self(live)
    }
}

impl Drop for Feeding<'_> {
    fn drop(&mut self) {
        self.0.restart([]);
    }
}

fn session(shared: &Shared) -> Result<(), SessionError> {
    let mut config = client::config(&shared.settings, &shared.store);
    // It never joins the group, and a position that is gone must end the session.
    config.remove("group.instance.id").set("auto.offset.reset", "error");
    let consumer: Consumer = config.create_with_context(Context::default())?;
    let topics = client::topics(&consumer, &shared.settings)?;

    let (mut partitions, mut assignment, mut starts) =
        (HashMap::new(), TopicPartitionList::new(), Vec::new());
    for (name, topic) in &topics {
        let of_topic: &mut Vec<_> = partitions.entry(name.as_str()).or_default();
        for number in 0..topic.partitions {
            let (partition, end) = client::open_partition(shared, &consumer, (name, *topic), number)?;
            assignment.add_partition_offset(name, number, Offset::Offset(end as i64))?;
            starts.push((partition.source(), end));
            of_topic.push(partition);
        }
    }
    consumer.assign(&assignment)?;
    let _feeding = Feeding::start(&shared.live, starts);

    let (mut checked, mut followed) = (Instant::now(), Instant::now());
    while !shared.is_stopping() && followed.elapsed() < LINGER {
        let mut gathered = HashMap::new();
        let mut deadline = Instant::now() + IDLE_POLL;
        while let Some(wait) = deadline.checked_duration_since(Instant::now()) {
            let Some(message) = consumer.poll(wait).transpose()? else { continue };
            if message.payload().is_some_and(Batch::is_one) {
                // A collector's records have sources of their own, and reach followers from the store.
                continue;
            }
            let of_topic = partitions.get_mut(message.topic());
            let Some(partition) = of_topic.and_then(|all| all.get_mut(message.partition() as usize)) else {
                continue;
            };
            if gathered.is_empty() {
                deadline = Instant::now() + GATHER_FOR;
            }
            let (source, message) = (partition.source(), client::message(&message));
            let chunk = gathered.entry(source).or_insert_with(|| Gathered::new(source));
            partition.read(&message, |time, event| chunk.push(message.offset, time, event));
        }
        if !gathered.is_empty() {
            gathered.into_values().for_each(|chunk| shared.live.publish(chunk));
            shared.live.wake_followers();
        }
        if shared.live.has_followers() {
            followed = Instant::now();
        }
        if checked.elapsed() >= CHECK_EVERY {
            if client::topics(&consumer, &shared.settings)? != topics {
                break;
            }
            checked = Instant::now();
        }
    }
    Ok(())
}
