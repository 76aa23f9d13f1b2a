//! Stores a job's plan, and sees from the one before it whether the job was rescaled.

use logvane_flink::{Plan, PlanReply};
use logvane_model::{Result, Time};

use crate::{
    Core,
    facts::{Happening, JobPlan, Opening, SeenJob, start_key},
};

/// About the most text in a stored plan. HBase refuses a cell of 10 MB, and its gateway can be set to less.
const PLAN_BYTES: usize = 1 << 20;
/// What an operator's description and name are cut to, in turn, until the plan fits.
const CUTS: [usize; 3] = [4000, 500, 80];

impl Core {
    /// `earlier` is the start before it. Returns the chains that were rescaled, as of `time`.
    pub(super) fn store_plan(
        &self,
        job: &SeenJob,
        earlier: Option<&SeenJob>,
        reply: PlanReply,
        time: Time,
    ) -> Result<Vec<Happening>> {
        let recovered = earlier.filter(|_| job.opening != Some(Opening::Submitted));
        let stored = match (self.stored_plan(job)?, recovered) {
            (None, Some(earlier)) => self.stored_plan(earlier)?,
            (stored, _) => stored,
        };
        let has_stored = stored.is_some();
        // A job that is starting, waits for slots, or failed early has no plan, or only an outline of it.
        if reply.plan.vertices.is_empty() || (reply.is_outline && has_stored) {
            return Ok(Vec::new());
        }
        let mut plan = storable(reply.plan);
        if reply.is_outline {
            // That is what the job wishes for. Getting less is no rescaling.
            plan.vertices.iter_mut().for_each(|vertex| vertex.parallelism = None);
        }
        let rescales = stored.map(|before| rescales(&before, &plan, time)).unwrap_or_default();
        let row = JobPlan { cluster: job.cluster.clone(), job: job.id.clone(), started: job.started, plan };
        if let Err(error) = self.store.catalog().put(&row) {
            tracing::warn!(
                "the plan of job {} is not stored, so its graph is drawn from its log: {error}",
                job.id
            );
            return Ok(Vec::new());
        }
        Ok(if job.opening == Some(Opening::Unclear) { Vec::new() } else { rescales })
    }

    pub(super) fn stored_plan(&self, job: &SeenJob) -> Result<Option<Plan>> {
        let started = job.started.filter(|_| job.opening.is_some());
        let row = self.store.catalog().get::<JobPlan>(&start_key(&job.cluster, &job.id, started))?;
        Ok(row.map(|row| row.plan))
    }
}

fn rescales(before: &Plan, after: &Plan, time: Time) -> Vec<Happening> {
    let mut rescales = Vec::new();
    for vertex in &after.vertices {
        let earlier = before.vertices.iter().find(|earlier| earlier.id == vertex.id);
        if let Some((from, to)) = earlier.and_then(|it| it.parallelism).zip(vertex.parallelism)
            && from != to
        {
            rescales.push(Happening::Rescaled { time, chain: vertex.name.clone(), from, to });
        }
    }
    rescales
}

/// Chains keep their names while that is possible, since threads are matched by them.
fn storable(mut plan: Plan) -> Plan {
    for most in CUTS {
        if text_bytes(&plan) > PLAN_BYTES {
            for operator in plan.vertices.iter_mut().flat_map(|vertex| &mut vertex.operators) {
                operator.description.iter_mut().chain([&mut operator.name]).for_each(|text| cut(text, most));
            }
        }
    }
    for most in CUTS {
        if text_bytes(&plan) > PLAN_BYTES {
            plan.vertices.iter_mut().for_each(|vertex| cut(&mut vertex.name, most));
        }
    }
    plan
}

fn text_bytes(plan: &Plan) -> usize {
    let operators = plan.vertices.iter().flat_map(|vertex| &vertex.operators);
    let of_operators = operators.map(|it| it.name.len() + it.description.as_ref().map_or(0, String::len));
    of_operators.chain(plan.vertices.iter().map(|vertex| vertex.name.len())).sum()
}

fn cut(text: &mut String, most: usize) {
    if text.len() > most {
        text.truncate(text.floor_char_boundary(most));
        text.push('…');
    }
}
