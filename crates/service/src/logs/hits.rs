//! Where in the graph a search finds lines.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
};

use logvane_model::{Error, Graph, Hits, LogFilter, Order, Result, Time, limits};
use logvane_store::Search;

use super::scale::may_have_outliers;
use crate::{
    Caller, Core, Right, Service,
    instances::{Placement, Spot},
};

/// Hits of one millisecond that are read to tell which came furthest.
const TIED_HITS: usize = 200;

impl Service {
    pub async fn hits(&self, caller: &Caller, filter: LogFilter) -> Result<Hits> {
        caller.require(Right::Read)?;
        self.searching(filter, |core, selection| {
            let placement =
                selection.placement().ok_or(Error::invalid("hits are of one graph; give `instance`"))?;
            let search = selection.search()?;
            let tally = core.store.tally(&search, None, limits::FLUME_COUNT_ROWS)?;
            let places = placement.counts_by_place(&tally).0;
            let mut hits = Hits {
                total: tally.total().total(),
                places: places.into_iter().map(|(id, counts)| (id, counts.total())).collect(),
                last: None,
                at_least: tally.at_least,
                notices: tally.notices,
            };
            // The tally knows roughly when the newest hit was, so the rest opens few blocks.
            let Some(times) = tally.times else { return Ok(hits) };
            let mut times = overlap(&search.times, &times);
            if may_have_outliers(&times) {
                let scale = core.scale(&search)?;
                times =
                    Some(overlap(&times, &scale.times)).filter(|usual| !usual.is_empty()).unwrap_or(times);
                hits.notices.extend(scale.notices);
            }
            hits.last = core.last_place(&placement, Search { times, ..search })?;
            Ok(hits)
        })
        .await
    }
}

impl Core {
    /// Of the hits in the newest millisecond, the one furthest down the graph.
    fn last_place(&self, placement: &Placement, search: Search) -> Result<Option<String>> {
        let Some(newest) = self.store.page(&search, Order::Desc, None, 1)?.hits.pop() else {
            return Ok(None);
        };
        let times = newest.record.time..newest.record.time.plus_millis(1);
        let mut tied = Vec::new();
        for hit in self.store.page(&Search { times, ..search }, Order::Desc, None, TIED_HITS)?.hits {
            let Spot { node, chain } =
                placement.locate(&hit.stream.owner, &hit.stream.place).unwrap_or_default();
            let ids = Vec::from_iter(node.into_iter().chain(chain));
            tied.extend((!ids.is_empty()).then_some((hit.record.id.source, ids)));
        }

        let places = BTreeSet::from_iter(tied.iter().flat_map(|(_, ids)| ids).map(String::as_str));
        let fed = downstream(placement.drawn_graph(), places);
        let feeds = |from: &[String], to: &[String]| {
            from.iter().any(|from| to.iter().any(|to| fed[from.as_str()].contains(to.as_str())))
        };
        let is_furthest =
            |ids: &[String]| !tied.iter().any(|(_, other)| feeds(ids, other) && !feeds(other, ids));
        // Where the graph does not tell, a source's own order does. Between sources nothing is known.
        let mut last_by_source = BTreeMap::new();
        for (source, ids) in tied.iter().filter(|(_, ids)| is_furthest(ids)) {
            last_by_source.entry(source).or_insert(&ids[0]);
        }
        let candidates = BTreeSet::from_iter(last_by_source.into_values());
        Ok(candidates.first().filter(|_| candidates.len() == 1).map(|id| String::clone(id)))
    }
}

/// For each of some nodes and chains, all that its records can reach.
fn downstream<'a>(graph: &'a Graph, starts: BTreeSet<&'a str>) -> HashMap<&'a str, BTreeSet<&'a str>> {
    let mut next = HashMap::<&str, Vec<&str>>::new();
    graph.edges.iter().for_each(|edge| next.entry(&edge.from).or_default().push(&edge.to));
    let reached_from = |start: &'a str| {
        let (mut reached, mut waiting) = (BTreeSet::new(), vec![start]);
        while let Some(id) = waiting.pop() {
            waiting.extend(next.get(id).into_iter().flatten().copied().filter(|to| reached.insert(*to)));
        }
        (start, reached)
    };
    starts.into_iter().map(reached_from).collect()
}

fn overlap(a: &Range<Time>, b: &Range<Time>) -> Range<Time> {
    a.start.max(b.start)..a.end.min(b.end)
}
