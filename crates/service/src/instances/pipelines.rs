//! The list of pipelines and their instances.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use logvane_model::{Instance, InstanceRow, Pipeline, PipelineFilter, PipelineList, Result, Time};
use rayon::prelude::*;

use super::{Entry, Placement};
use crate::{Caller, Core, Right, Service};

const PIPELINES: usize = 30;
const INSTANCES: usize = 5;

impl Service {
    pub async fn pipelines(&self, caller: &Caller, filter: PipelineFilter) -> Result<PipelineList> {
        caller.require(Right::Read)?;
        self.blocking(move |core| {
            let find = filter.find.unwrap_or_default().trim().to_lowercase();
            let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for entry in core.index()?.entries().filter(|entry| entry.mentions(&find)) {
                groups.entry(entry.pipeline.clone()).or_default().push((core.describe(entry), entry.clone()));
            }
            let mut groups = Vec::from_iter(groups);
            for (_, instances) in &mut groups {
                instances.sort_by_cached_key(|(instance, _)| listing_order(instance));
            }
            // The sort is stable, so pipelines that run stay in the order of their names.
            groups.sort_by_key(|(_, instances)| {
                instances
                    .first()
                    .filter(|(first, _)| !is_running(first))
                    .map(|(first, _)| Reverse(first.started))
            });

            let total = groups.len();
            let pipeline = |(name, instances): (_, Vec<_>)| {
                let total = instances.len();
                let shown = instances.into_par_iter().take(filter.instances.unwrap_or(INSTANCES));
                let rows = shown.map(|(instance, entry)| core.row(instance, entry));
                Ok(Pipeline { name, instances: rows.collect::<Result<_>>()?, total })
            };
            let shown = groups.into_par_iter().take(filter.pipelines.unwrap_or(PIPELINES));
            Ok(PipelineList { pipelines: shown.map(pipeline).collect::<Result<_>>()?, total })
        })
        .await
    }
}

impl Core {
    fn row(&self, mut instance: Instance, entry: Arc<Entry>) -> Result<InstanceRow> {
        let placement = Placement::load(&self.store, entry.clone())?;
        let tally = self.instance_tally(&placement)?;
        // A job can crash on every attempt and never log an error.
        let restart_count = if is_running(&instance) { self.story(&placement)?.restart_count() } else { 0 };
        // Version 0.1 may have noted a later line as the first.
        if entry.seen_jobs.is_empty() {
            instance.started =
                instance.started.into_iter().chain(tally.times.as_ref().map(|times| times.start)).min();
        }
        Ok(InstanceRow { instance, counts: tally.total(), restart_count, at_least: tally.at_least })
    }
}

/// Those that run come first, by cluster; then the newest.
pub(super) fn listing_order(instance: &Instance) -> (bool, Option<String>, Reverse<Option<Time>>) {
    let running = is_running(instance);
    (!running, instance.cluster.clone().filter(|_| running), Reverse(instance.started))
}

pub(crate) fn is_running(instance: &Instance) -> bool {
    !instance.stale && instance.state.is_some_and(|state| !state.is_final())
}
