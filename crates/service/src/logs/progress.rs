//! How far each source is stored, read once for all who follow the logs.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{Marks, Result, SourceId};
use logvane_store::{FactKey, Progress};
use parking_lot::Mutex;

use super::tail::positions_in;
use crate::{Caller, Core, Right, Service};

/// Offsets can have gaps, so a mark is not always reached.
pub const STORING_TAKES: Duration = Duration::from_secs(8);
const ASK_EVERY: Duration = Duration::from_millis(100);

pub type Durable = BTreeMap<SourceId, Stored>;

#[derive(Clone, Debug, Default)]
pub struct Stored {
    /// The first position that is not durable yet.
    pub next: u64,
    /// For each day, the last position that falls on it.
    pub days: BTreeMap<u32, u64>,
    /// How often its last record has grown.
    pub revised: u64,
}

#[derive(Default)]
pub struct ProgressCache(Mutex<Option<(Instant, Arc<Durable>)>>);

impl ProgressCache {
    pub fn clear(&self) {
        *self.0.lock() = None;
    }
}

impl Service {
    /// Waits until history has what a tail has passed. A tail is ahead of the store by a few seconds at most.
    pub async fn await_stored(&self, caller: &Caller, marks: Marks) -> Result<()> {
        caller.require(Right::Read)?;
        let deadline = Instant::now() + STORING_TAKES;
        let mut marks = positions_in(&marks);
        while !marks.is_empty() && Instant::now() < deadline {
            let durable = self.blocking(|core| core.durable(ASK_EVERY)).await?;
            marks.retain(|source, mark| durable.get(source).map_or(0, |stored| stored.next) < *mark);
            if !marks.is_empty() {
                tokio::time::sleep(ASK_EVERY).await;
            }
        }
        Ok(())
    }
}

impl Core {
    pub(super) fn durable(&self, max_age: Duration) -> Result<Arc<Durable>> {
        let mut kept = self.progress.0.lock();
        if let Some((_, durable)) = kept.as_ref().filter(|(read, _)| read.elapsed() < max_age) {
            return Ok(durable.clone());
        }
        let (read, mut durable) = (Instant::now(), Durable::new());
        for Progress { source, next, days, revised, .. } in self.store.catalog().list(&FactKey::ALL)? {
            let stored = durable.entry(source).or_default();
            stored.next = stored.next.max(next);
            stored.revised = stored.revised.max(revised);
            for (day, last) in days {
                stored.days.entry(day).and_modify(|known| *known = last.max(*known)).or_insert(last);
            }
        }
        Ok(kept.insert((read, Arc::new(durable))).1.clone())
    }
}
