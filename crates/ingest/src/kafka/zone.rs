//! The zone of a topic's times that name none. Servers on machines in different zones must agree on it.

use std::{thread, time::Duration};

use logvane_parse::Settings;
use logvane_store::{Fact, FactKey, Pin, Result, Source, Store};
use serde::{Deserialize, Serialize};

use super::KafkaSettings;
use crate::partition::source_prefix;

/// The catalog has no compare-and-set. Servers that first start at once each write their own zone,
/// and after this long all read the one that was written last.
const RIVALS_WRITE_WITHIN: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct TopicZone {
    topic: String,
    timezone: String,
}

impl Fact for TopicZone {
    const KIND: &'static str = "topic-zone";

    fn key(&self) -> FactKey {
        FactKey::of(&self.topic)
    }
}

/// Stores the zone that was given. With none, a topic keeps the zone that it has, or gets this machine's.
pub fn choose(store: &Store, settings: &KafkaSettings, topic: &str) -> Result<()> {
    let own = &settings.reading.timezone;
    let put = |timezone: &String| {
        store.catalog().put(&TopicZone { topic: topic.into(), timezone: timezone.clone() })
    };
    if settings.zone_is_given {
        return put(own);
    }
    if stored(store, topic)?.is_none() {
        put(&last_pinned(store, topic)?.unwrap_or_else(|| own.clone()))?;
        if store.is_shared() {
            thread::sleep(RIVALS_WRITE_WITHIN);
        }
    }
    if let Some(zone) = stored(store, topic)?.filter(|zone| zone != own) {
        tracing::info!("times in topic {topic} are still read as {zone}, not {own}; --timezone changes that");
    }
    Ok(())
}

/// How this server reads a topic's new messages.
pub fn reading_of(store: &Store, settings: &KafkaSettings, topic: &str) -> Result<Settings> {
    let mut reading = settings.reading.clone();
    if !settings.zone_is_given
        && let Some(zone) = stored(store, topic)?
    {
        reading.timezone = zone;
    }
    Ok(reading)
}

fn stored(store: &Store, topic: &str) -> Result<Option<String>> {
    Ok(store.catalog().get::<TopicZone>(&FactKey::of(&topic))?.map(|zone| zone.timezone))
}

/// A store of Logvane 0.1 has zones only for each partition.
fn last_pinned(store: &Store, topic: &str) -> Result<Option<String>> {
    let (sources, prefix): (Vec<Source>, _) = (store.catalog().list(&FactKey::ALL)?, source_prefix(topic));
    let partitions = sources.iter().filter(|source| source.name.starts_with(&prefix));
    let Some(newest) = partitions.max_by_key(|source| source.first_seen) else { return Ok(None) };
    let mut pins: Vec<Pin> = store.catalog().list(&FactKey::ALL.number(newest.id.0))?;
    Ok(pins.pop().map(|pin| pin.settings.timezone))
}
