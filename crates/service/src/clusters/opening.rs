//! Tells a recovery from a new submission by REST alone. Either gives a job id a new start time.

use std::collections::BTreeSet;

use logvane_flink::Plan;
use logvane_model::{JobState, Result};

use super::{
    recording::Report,
    settings::{define_same_job, has_high_availability, names_savepoint},
};
use crate::{
    Core,
    facts::{JobSettings, Opening, SeenJob, start_key},
};

impl Core {
    /// A recovery is the same job, which had not ended, going on from a checkpoint that the JobManager before made.
    pub(super) fn opening_of(&self, report: &Report, earlier: Option<&SeenJob>) -> Result<Opening> {
        let Some(earlier) = earlier.filter(|earlier| !earlier.state.is_final()) else {
            return Ok(Opening::Submitted);
        };
        if let Some(settings) = &report.settings {
            let key = start_key(&earlier.cluster, &earlier.id, earlier.started);
            let before = self.store.catalog().get::<JobSettings>(&key)?;
            // The Kubernetes operator upgrades a job from its last checkpoint, as a recovery would.
            if !has_high_availability(settings)
                || before.is_some_and(|it| !define_same_job([&it.settings, settings]))
            {
                return Ok(Opening::Submitted);
            }
        }
        let plan = report.plan.as_ref().map(|reply| &reply.plan).filter(|plan| !plan.vertices.is_empty());
        let plan_before = self.stored_plan(earlier)?;
        let has_other_chains =
            plan.zip(plan_before.as_ref()).is_some_and(|(now, before)| ids(now) != ids(before));
        let has_other_run =
            report.run.as_ref().zip(earlier.run.as_ref()).is_some_and(|(now, before)| now != before);
        if has_other_chains || has_other_run {
            return Ok(Opening::Submitted);
        }

        // Flink lists only the latest restore, and a job that was not seen at once may have had another.
        let continues = report.checkpoints.as_ref().is_some_and(|checkpoints| checkpoints.continue_numbering)
            && report.settings.as_ref().is_some_and(|settings| !names_savepoint(settings));
        let has_yet_to_restore = matches!(report.job.state, JobState::Initializing | JobState::Created);
        Ok(match report.checkpoints.as_ref().and_then(|checkpoints| checkpoints.restore.as_ref()) {
            Some(restore) => {
                let follows_failure = report.incidents.iter().any(|incident| incident.time <= restore.time);
                let is_inherited = continues || (restore.seems_inherited && !follows_failure);
                if is_inherited && !restore.is_savepoint { Opening::Recovered } else { Opening::Submitted }
            }
            None if report.job.state.is_final() => Opening::Submitted,
            None if has_yet_to_restore || !report.is_settled => Opening::Unclear,
            None => Opening::Submitted,
        })
    }
}

fn ids(plan: &Plan) -> BTreeSet<&String> {
    plan.vertices.iter().map(|vertex| &vertex.id).collect()
}
