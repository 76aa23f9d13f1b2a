//! From an event back to its line.

use logvane_model::{Order, Record, RecordId};

use crate::{OwnerScope, Result, Search, Store, StreamId};

impl Store {
    /// The record of an event, without the fields that depend on its instance.
    pub fn record(&self, stream: StreamId, id: RecordId) -> Result<Option<Record>> {
        let scope = OwnerScope {
            owner: stream.owner,
            days: [id.time.day()].into(),
            places: Some([stream.place].into_iter().collect()),
            flume_streams: Vec::new(),
            times: Search::ALL_TIME,
        };
        let search = Search {
            times: id.time..id.time.plus_millis(1),
            positions: Some([(id.source, id.position..id.position + 1)].into()),
            ..Search::of(vec![scope])
        };
        Ok(self.page(&search, Order::Asc, None, 1)?.hits.pop().map(|hit| hit.record))
    }
}
