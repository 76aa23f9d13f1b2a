//! An instance's lines by node and chain, for the badges of its graph and its row in the list.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use logvane_model::{BUILD_NODE, InstanceCounts, LevelCounts, Owner, Place, Result, Time, limits};
use logvane_store::{OwnerScope, Search, StreamId, Tally};
use rayon::prelude::*;

use super::{Placement, Target};
use crate::{Caller, Core, Right, Service};

impl Service {
    pub async fn instance_counts(&self, caller: &Caller, id: &str) -> Result<InstanceCounts> {
        caller.require(Right::Read)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            let placement = Placement::load(&core.store, core.find_instance(&id)?.1)?;
            let tally = core.instance_tally(&placement)?;
            let (places, unplaced) = placement.counts_by_place(&tally);
            let mut counts = InstanceCounts {
                total: tally.total(),
                places,
                unplaced,
                unclaimed: 0,
                at_least: tally.at_least,
            };
            if let Some(times) = &tally.times {
                let still_runs = placement.entry.leading_job().is_some_and(|job| !job.state.is_final());
                counts.unclaimed =
                    core.unclaimed(&placement, times.start..if still_runs { Time::MAX } else { times.end })?;
            }
            Ok(counts)
        })
        .await
    }
}

impl Placement {
    /// By the id of each drawn node and chain, and the number of records that are on none.
    pub fn counts_by_place(&self, tally: &Tally) -> (BTreeMap<String, LevelCounts>, u64) {
        let graph = self.drawn_graph();
        let drawn: BTreeSet<&str> = (graph.nodes.iter().map(|node| &*node.id))
            .chain(graph.chains.iter().map(|chain| &*chain.id))
            .chain([BUILD_NODE])
            .collect();
        let (mut places, mut unplaced) = (BTreeMap::<_, LevelCounts>::new(), 0);
        for stream in self.streams() {
            let Some(of_stream) = tally.by_stream.get(&StreamId::of(&stream)) else { continue };
            let spot = self.locate(&stream.owner, &stream.place).unwrap_or_default();
            let ids: Vec<_> =
                spot.node.into_iter().chain(spot.chain).filter(|id| drawn.contains(&**id)).collect();
            if ids.is_empty() {
                unplaced += of_stream.total();
            }
            ids.into_iter().for_each(|id| *places.entry(id).or_default() += *of_stream);
        }
        (places, unplaced)
    }
}

impl Core {
    pub(crate) fn instance_tally(&self, placement: &Placement) -> Result<Arc<Tally>> {
        self.counts.get_or(&placement.entry.id, || {
            let search = Search::of(placement.scope(&[Target::Instance]));
            Ok(self.store.tally(&search, None, limits::FLUME_BADGE_ROWS)?)
        })
    }

    /// Lines with no job id, from threads named like the instance's chains, in its processes and its time.
    fn unclaimed(&self, placement: &Placement, times: std::ops::Range<Time>) -> Result<u64> {
        let names: BTreeSet<_> = placement.chains().iter().map(|chain| &chain.name).collect();
        let named_alike = |place: &Place| matches!(place, Place::Task(name) if names.contains(name));
        let processes = BTreeSet::from_iter(placement.directories.iter().flat_map(|it| &it.processes));
        let scope_of = |process: &String| {
            let directory = self.store.directory(&Owner::Process(process.clone()))?;
            Ok(directory.places.iter().any(named_alike).then(|| OwnerScope::of(&directory, named_alike)))
        };
        let scope = processes.into_par_iter().map(scope_of).collect::<Result<Vec<_>>>()?;
        let scope = scope.into_iter().flatten().collect();
        Ok(self.store.tally(&Search { times, ..Search::of(scope) }, None, 0)?.total().total())
    }
}
