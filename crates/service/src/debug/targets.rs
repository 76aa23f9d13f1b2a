//! Says in the jar's terms what a switch covers.

use logvane_model::{Error, Reason, Result, SwitchTarget};

use crate::instances::{Placement, Target};

pub fn targets_of(placement: &Placement, target: &Target) -> Result<Vec<SwitchTarget>> {
    let entry = &placement.entry;
    let in_chain = |chain: &str, operator: Option<u32>| {
        let (_, job, vertex) = placement.vertices().find(|(id, ..)| *id == chain)?;
        Some(SwitchTarget::Job { job: job.into(), vertex: Some(vertex.into()), operator })
    };
    let node = |id: &str| {
        let operator =
            id.rsplit_once('.').and_then(|(chain, index)| in_chain(chain, Some(index.parse().ok()?)));
        operator.or_else(|| Some(SwitchTarget::Run { run: entry.run.clone()?, node: Some(id.into()) }))
    };
    let targets: Vec<_> = match target {
        Target::Instance => {
            let jobs = entry.jobs.iter().map(|job| SwitchTarget::Job {
                job: job.clone(),
                vertex: None,
                operator: None,
            });
            let runs = entry.run_ids().map(|run| SwitchTarget::Run { run: run.clone(), node: None });
            jobs.chain(runs).collect()
        }
        Target::Node(id) | Target::ChainOf { node: id, .. } => node(id).into_iter().collect(),
        Target::Chain(id) => {
            // A platform that reads the switches knows only its own nodes.
            let nodes = placement.drawn_graph().nodes.iter().filter(|node| node.chain.as_ref() == Some(id));
            let where_nodes =
                nodes.filter(|inner| !inner.id.starts_with(id)).filter_map(|inner| node(&inner.id));
            in_chain(id, None).into_iter().chain(where_nodes).collect()
        }
    };
    if targets.is_empty() {
        return Err(Error::invalid(
            "Flink's ids for this are not known, so the jar could not find it; watch its cluster with --flink",
        ).because(Reason::NoFlinkIds));
    }
    Ok(targets)
}
