//! Instances: listing them, drawing one, counting its lines, and registering one.

mod cache;
mod counts;
mod deployed;
mod drawing;
mod history;
mod index;
mod joining;
mod launches;
mod pipelines;
mod placement;
mod register;
mod sharing;

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{
    Graph, Instance, InstanceView, Result,
    query::{Field, TextField},
};
use logvane_store::Search;

pub(crate) use cache::IndexCache;
pub(crate) use deployed::{Deployed, WatchedJob};
pub(crate) use index::{Entry, Index};
pub(crate) use launches::Launch;
pub(crate) use pipelines::is_running;
pub(crate) use placement::{Placement, Spot, Target};

use crate::{Caller, Core, Right, Service, clusters::Standing};

/// Instances in the switcher of an instance's page.
const SIBLINGS: usize = 50;
/// Of a job id's deployments, one with at most this many lines has them read for their processes.
const FEW_LINES: u64 = 100_000;
const PATIENCE: Duration = Duration::from_secs(2);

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
            Ok(InstanceView {
                instance: core.describe(&entry),
                graph,
                siblings: core.siblings(&index, &entry),
                processes: core.processes_of(&placement)?,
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
        let logged_end = entry.logged_end();
        let standing = match (job, logged_end) {
            (Some(job), _) => self.clusters.standing_of(job),
            (None, Some((state, time))) if !state.is_final() => Standing::Unconfirmed(time),
            (None, _) => Standing::Confirmed,
        };
        let unconfirmed_since = match standing {
            Standing::Confirmed => None,
            Standing::Unconfirmed(since) | Standing::Gone(since) => Some(since),
        };
        Instance {
            id: entry.id.clone(),
            pipeline: entry.pipeline.clone(),
            cluster: entry.cluster.clone(),
            run: entry.run.clone(),
            jobs: entry.jobs.clone(),
            state: entry.state(),
            stale: unconfirmed_since.is_some(),
            gone: matches!(standing, Standing::Gone(_)),
            seen: unconfirmed_since,
            started: entry.started,
            ended: job.map_or(logged_end.map(|(_, time)| time), |job| job.ended),
        }
    }

    /// The directory tells deployments apart only by day. Their lines do exactly, if they are few enough.
    fn processes_of(&self, placement: &Placement) -> Result<Vec<String>> {
        if !placement.entry.spans.is_empty() && self.instance_tally(placement)?.total().total() <= FEW_LINES {
            let (search, deadline) =
                (Search::of(placement.scope(&[Target::Instance])), Instant::now() + PATIENCE);
            let named =
                self.store.values(&search, Some(&Field::Text(TextField::Process)), "", 0, deadline)?;
            if Instant::now() <= deadline {
                return Ok(named.into_keys().collect());
            }
        }
        let listed = placement.directories.iter().flat_map(|directory| directory.processes.clone());
        Ok(BTreeSet::from_iter(listed).into_iter().collect())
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
