//! Notices messages that Kafka deleted before they were read.

use std::ops::Range;

use logvane_model::{SourceId, Time};
use logvane_store::{Fact, FactKey, Progress, Store};
use rdkafka::consumer::Consumer as _;
use serde::{Deserialize, Serialize};

use super::{
    SessionError,
    client::{Consumer, REQUEST_TIMEOUT},
};

#[derive(Serialize, Deserialize)]
pub struct Expired {
    source: SourceId,
    pub offsets: Range<u64>,
    pub noticed: Time,
}

impl Fact for Expired {
    const KIND: &'static str = "expired";

    fn key(&self) -> FactKey {
        FactKey::ALL.number(self.source.0).number(self.offsets.start)
    }
}

/// `None` for a partition of which nothing is stored: what expired before that was never ours.
pub(super) fn stored_until(store: &Store, source: SourceId) -> Result<Option<u64>, SessionError> {
    Ok(store
        .catalog()
        .list::<Progress>(&FactKey::ALL.number(source.0))?
        .iter()
        .map(|progress| progress.next)
        .max())
}

/// Offsets that were never delivered have expired if the partition now starts past them.
pub(super) fn check_gap(
    store: &Store,
    consumer: &Consumer,
    (topic, number): (&str, i32),
    source: SourceId,
    gap: Range<u64>,
) -> Result<(), SessionError> {
    let (start, _) = consumer.fetch_watermarks(topic, number, REQUEST_TIMEOUT)?;
    let offsets = gap.start..gap.end.min(start as u64);
    if !offsets.is_empty() {
        tracing::warn!(
            "{} records of {topic}/{number} expired in Kafka before they were read; keep that topic's records longer",
            offsets.end - offsets.start
        );
        store.catalog().put(&Expired { source, offsets, noticed: Time::now() })?;
    }
    Ok(())
}
