//! Follows a Flume table that no Kafka consumer of ours stands in for.
//!
//! Its rows have no position to resume from, so its last seconds are read again and again, and the
//! rows that were sent are remembered. Its mark is a time.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use logvane_model::{Marks, Order, RecordId, Result, SourceId, Time, limits};
use logvane_store::{FLUME_SOURCE, Found};

use super::{Selection, tail::News};
use crate::Core;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A row that Flume writes this long after a newer one is only in history.
const LATE_MILLIS: i64 = 10_000;

pub struct FlumeWatch {
    since: Time,
    /// Those from `since` on.
    sent: BTreeSet<RecordId>,
    looked: Instant,
}

impl FlumeWatch {
    pub fn start(core: &Core, selection: &Selection, resume: Option<&Marks>) -> Result<Option<Self>> {
        if !core.store.flume_table_is_live()? {
            return Ok(None);
        }
        let mark =
            resume.and_then(|marks| marks.get(&FLUME_SOURCE)).map(|millis| Time::from_millis(*millis as i64));
        let mut watch =
            Self { since: mark.unwrap_or(Time::MIN), sent: BTreeSet::new(), looked: Instant::now() };
        if mark.is_none() {
            // The newest row tells where the last seconds are, and those in them are history.
            for limit in [1, limits::PAGE_RECORDS] {
                let found = watch.newest(core, selection, limit)?;
                watch.note(found.hits.iter().map(|hit| hit.record.id));
            }
        }
        Ok(Some(watch))
    }

    /// Remembers rows as sent, and returns the mark.
    pub fn note(&mut self, ids: impl Iterator<Item = RecordId>) -> (SourceId, u64) {
        self.sent.extend(ids.filter(|id| id.source == FLUME_SOURCE));
        // A row that is dated ahead says nothing of how far the others have come.
        let newest = self.sent.range(..=RecordId::last_at(Time::now())).next_back().map(|id| id.time);
        self.since = newest.map_or(self.since, |time| self.since.max(time.plus_millis(-LATE_MILLIS)));
        self.sent.retain(|id| id.time >= self.since);
        (FLUME_SOURCE, newest.map_or(self.since, |time| time.plus_millis(1)).millis() as u64)
    }

    /// Adds the rows that are new, and returns the mark if there are any.
    pub fn look(
        &mut self,
        core: &Core,
        selection: &mut Selection,
        news: &mut News,
    ) -> Result<Option<(SourceId, u64)>> {
        if self.looked.elapsed() < LOOK_EVERY {
            return Ok(None);
        }
        selection.resolve()?;
        let Found { mut hits, more, .. } = self.newest(core, selection, limits::PAGE_RECORDS)?;
        self.looked = Instant::now();
        let oldest = hits.last().map(|hit| hit.record.id).filter(|id| more && !self.sent.contains(id));
        news.skipped_until = news.skipped_until.max(oldest.map(|id| id.time));
        hits.retain(|hit| !self.sent.contains(&hit.record.id));
        let mark = (!hits.is_empty()).then(|| self.note(hits.iter().map(|hit| hit.record.id)));
        news.hits.extend(hits);
        Ok(mark)
    }

    fn newest(&self, core: &Core, selection: &Selection, limit: usize) -> Result<Found> {
        let mut search = selection.search()?;
        search.times.start = search.times.start.max(self.since);
        search.positions = Some([(FLUME_SOURCE, 0..u64::MAX)].into());
        Ok(core.store.page(&search, Order::Desc, None, limit)?)
    }
}
