//! Which instance to compare with, when none is named.

use std::{cmp::Reverse, sync::Arc};

use logvane_model::{BUILD_NODE, Error, JobState, Result};

use crate::{Core, instances::Placement};

/// Instances of the pipeline that are looked at, the likeliest first.
const TRIED_INSTANCES: usize = 50;

impl Core {
    /// A twin that runs beside it, else the last deploy before it that did not fail, else any. It must have run.
    pub(super) fn likeliest_other(self: &Arc<Self>, id: &str) -> Result<String> {
        let (index, entry) = self.find_instance(id)?;
        let is_sibling = |pipeline: &Option<String>| pipeline.is_some() && *pipeline == entry.pipeline;
        let mut others: Vec<_> =
            index.entries().filter(|other| is_sibling(&other.pipeline) && other.id != entry.id).collect();
        others.sort_by_cached_key(|other| {
            let other = self.describe(other);
            let runs = other.state == Some(JobState::Running) && !other.stale;
            let was_good = other.started < entry.started && other.state != Some(JobState::Failed);
            Reverse((runs, was_good, other.started))
        });
        for other in others.into_iter().take(TRIED_INSTANCES) {
            if has_run(&Placement::load(&self.store, other.clone())?) {
                return Ok(other.id.clone());
            }
        }
        Err(Error::not_found(format!(
            "no other instance of {id}'s pipeline has run; name one to compare with"
        )))
    }
}

/// A deploy that never ran has only lines about its construction and submission.
fn has_run(placement: &Placement) -> bool {
    let mut spots = placement.streams().filter_map(|stream| placement.locate(&stream.owner, &stream.place));
    spots.any(|spot| spot.node.or(spot.chain).is_some_and(|id| id != BUILD_NODE))
}
