//! Where in the graph a search finds lines.

use logvane_model::{Error, Hits, LogFilter, Order, Result, limits};

use crate::{Caller, Right, Service};

impl Service {
    pub async fn hits(&self, caller: &Caller, filter: LogFilter) -> Result<Hits> {
        caller.require(Right::Read)?;
        self.searching(filter, |core, selection| {
            let placement =
                selection.placement().ok_or(Error::invalid("hits are of one graph; give `instance`"))?;
            let mut search = selection.search()?;
            let tally = core.store.tally(&search, None, limits::FLUME_COUNT_ROWS)?;
            let places = placement.counts_by_place(&tally).0;
            // The tally knows roughly when the newest hit was, so this opens few blocks.
            let newest = match &tally.times {
                Some(times) => {
                    search.times = search.times.start.max(times.start)..search.times.end.min(times.end);
                    core.store.page(&search, Order::Desc, None, 1)?.hits.pop()
                }
                None => None,
            };
            let spot = newest.and_then(|hit| placement.locate(&hit.stream.owner, &hit.stream.place));
            Ok(Hits {
                total: tally.total().total(),
                places: places.into_iter().map(|(id, counts)| (id, counts.total())).collect(),
                last: spot.and_then(|spot| spot.node.or(spot.chain)),
                at_least: tally.at_least,
            })
        })
        .await
    }
}
