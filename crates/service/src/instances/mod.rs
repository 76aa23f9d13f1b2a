//! Instances: listing them, drawing one, counting its lines, and registering one.

mod cache;
mod counts;
mod drawing;
mod index;
mod joining;
mod launches;
mod pipelines;
mod placement;
mod register;

use std::{collections::BTreeSet, sync::Arc};

use logvane_model::{Graph, Instance, InstanceView, Result};

pub(crate) use cache::IndexCache;
pub(crate) use index::{Entry, Index};
pub(crate) use launches::Launch;
pub(crate) use placement::{Placement, Spot, Target};

use crate::{Caller, Core, Right, Service};

/// Instances in the switcher of an instance's page.
const SIBLINGS: usize = 50;

impl Service {
    /// `id` is a run id or a job id.
    pub async fn instance(&self, caller: &Caller, id: &str) -> Result<InstanceView> {
        caller.require(Right::Read)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            let (index, entry) = core.find_instance(&id)?;
            let placement = Placement::load(&core.store, entry.clone())?;
            let mut graph = placement.drawn_graph().clone();
            logvane_flink::lay_out(&mut graph);
            let processes = placement.directories.iter().flat_map(|directory| directory.processes.clone());
            Ok(InstanceView {
                instance: core.describe(&entry),
                graph,
                siblings: core.siblings(&index, &entry),
                processes: BTreeSet::from_iter(processes).into_iter().collect(),
                flink_url: entry
                    .leading_job()
                    .filter(|_| !core.recording)
                    .and_then(|job| core.clusters.job_page(job)),
            })
        })
        .await
    }

    /// Its graph with each chain closed, so that a large one fits the screen.
    pub async fn folded_graph(&self, caller: &Caller, id: &str) -> Result<Graph> {
        caller.require(Right::Read)?;
        let id = id.to_owned();
        self.blocking(move |core| {
            let mut graph = Placement::load(&core.store, core.find_instance(&id)?.1)?.drawn_graph().clone();
            logvane_flink::fold_chains(&mut graph);
            logvane_flink::lay_out(&mut graph);
            Ok(graph)
        })
        .await
    }
}

impl Core {
    /// An instance as it stands now, which depends on whether its cluster still confirms its state.
    pub(crate) fn describe(&self, entry: &Entry) -> Instance {
        let job = entry.leading_job();
        let unconfirmed_since = job.and_then(|job| self.clusters.unconfirmed_since(job));
        Instance {
            id: entry.id.clone(),
            pipeline: entry.pipeline.clone(),
            cluster: entry.cluster.clone(),
            run: entry.run.clone(),
            jobs: entry.jobs.clone(),
            state: job.map(|job| job.state),
            stale: unconfirmed_since.is_some(),
            seen: unconfirmed_since,
            started: entry.started,
            ended: job.and_then(|job| job.ended),
        }
    }

    fn siblings(&self, index: &Index, entry: &Arc<Entry>) -> Vec<Instance> {
        let of_pipeline =
            index.entries().filter(|other| entry.pipeline.is_some() && other.pipeline == entry.pipeline);
        let mut siblings: Vec<_> = of_pipeline.map(|other| self.describe(other)).collect();
        siblings.sort_by_cached_key(pipelines::listing_order);
        siblings.truncate(SIBLINGS);
        if !siblings.iter().any(|sibling| sibling.id == entry.id) {
            siblings.push(self.describe(entry));
        }
        siblings
    }
}
