//! A platform tells Logvane about one of its runs.

use std::collections::BTreeSet;

use logvane_model::{
    BUILD_NODE, Error, Evidence, Instance, Registration, ReportedError, ReportedOutcome, Result, Time, limits,
};
use logvane_store::{Fact, Link};

use crate::{
    Caller, Right, Service, check_name,
    clusters::check_id,
    facts::{RunError, RunFact, RunGraph, RunPart, storable_trace},
};

impl Service {
    /// Can be called again as more is known, such as the job id once the job is submitted.
    pub async fn register(&self, caller: &Caller, run: &str, registration: Registration) -> Result<Instance> {
        caller.require(Right::Operate)?;
        check(run, &registration)?;
        let run = run.to_owned();
        self.blocking(move |core| {
            let Registration { pipeline, cluster, job, nodes, edges, outcome, error } = registration;
            let catalog = core.store.catalog();
            let fact = |part| RunFact { run: run.clone(), part };
            // An id that is a job's would otherwise make a second instance beside that job's own.
            let is_job = core.fresh_index()?.find(&run).is_some_and(|known| known.jobs.contains(&run));
            if let Some(job) = job.or(is_job.then(|| run.clone())) {
                catalog.put(&Link::RunJob { run: run.clone(), job: job.to_lowercase() })?;
            }
            if let Some(nodes) = nodes {
                let inner =
                    nodes.iter().filter_map(|node| Some(format!("{run}.{}", node.id.rsplit_once('.')?.0)));
                let inner_runs = BTreeSet::from_iter(inner).into_iter().collect();
                catalog.put(&RunGraph { run: run.clone(), nodes, edges })?;
                catalog.put(&fact(RunPart::Graph { inner_runs }))?;
            }
            let outcome = outcome.or(error.as_ref().map(|_| ReportedOutcome::Failed));
            if let Some(error) = error {
                let text = match error {
                    ReportedError::Text(text) => text,
                    ReportedError::Reply { errors } => errors.join("\n"),
                };
                catalog.put(&RunError {
                    run: run.clone(),
                    text: storable_trace(&text),
                    evidence: Evidence::Report,
                })?;
            }
            let reported = outcome.map(|outcome| RunPart::Reported(outcome, Time::now()));
            let first = fact(RunPart::Registered(Time::now()));
            let first = catalog.get::<RunFact>(&first.key())?.is_none().then_some(first.part);
            for part in [pipeline.map(RunPart::Pipeline), cluster.map(RunPart::Cluster), first, reported]
                .into_iter()
                .flatten()
            {
                catalog.put(&fact(part))?;
            }
            core.fresh_index()?;
            Ok(core.describe(&core.find_instance(&run)?.1))
        })
        .await
    }
}

fn check(run: &str, registration: &Registration) -> Result<()> {
    let Registration { pipeline, cluster, job, nodes, edges, outcome, error } = registration;
    if error.is_some() && outcome.is_some_and(|outcome| outcome != ReportedOutcome::Failed) {
        return Err(Error::invalid(
            "`error` says that the deploy failed; leave it out, or make `outcome` failed",
        ));
    }
    check_id("run id", run)?;
    pipeline.iter().try_for_each(|name| check_name("pipeline", name))?;
    cluster.iter().try_for_each(|name| check_id("cluster", name))?;
    if job.as_ref().is_some_and(|job| job.len() != 32 || !job.chars().all(|c| c.is_ascii_hexdigit())) {
        return Err(Error::invalid("`job` is not a Flink job id, which has 32 hex digits"));
    }
    let nodes = nodes.as_deref().unwrap_or_default();
    if nodes.len() > limits::GRAPH_NODES || edges.len() > limits::GRAPH_EDGES {
        return Err(Error::too_large(format!(
            "a graph can have {} nodes and {} edges; leave it out, and the nodes in the logs are shown",
            limits::GRAPH_NODES,
            limits::GRAPH_EDGES
        )));
    }
    let mut ids = BTreeSet::new();
    for node in nodes {
        check_name("node id", &node.id)?;
        node.name.iter().try_for_each(|name| check_name("node name", name))?;
        if node.id == BUILD_NODE {
            return Err(Error::invalid("node 0 is the job's construction; leave it out of the graph"));
        }
        if !ids.insert(&node.id) {
            return Err(Error::invalid(format!("two nodes have the id `{}`; give each its own", node.id)));
        }
    }
    match edges.iter().flat_map(|edge| [&edge.from, &edge.to]).find(|end| !ids.contains(end)) {
        Some(end) => Err(Error::invalid(format!("an edge names node `{end}`; add that to `nodes`"))),
        None => Ok(()),
    }
}
