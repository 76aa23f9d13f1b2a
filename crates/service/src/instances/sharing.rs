//! Shares a job id out among instances: by cluster, and on each cluster by deployment.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use logvane_model::{Owner, Time};
use logvane_store::Boundary;

use super::{
    Deployed, Entry, WatchedJob,
    history::{Deployment, History, holder_of},
};
use crate::facts::SeenJob;

/// All that is known about one job id.
#[derive(Default)]
pub struct Job {
    pub name: Option<String>,
    /// The clusters that ran it, with what Flink said where it is watched.
    pub clusters: BTreeMap<String, Vec<SeenJob>>,
    pub runs: BTreeSet<String>,
    pub graphs: BTreeSet<String>,
    pub boundaries: Vec<Boundary>,
    /// When a `main()` that names no run handed it to Flink.
    pub offers: Vec<Time>,
}

/// The instances so far.
pub struct Sharing<'a> {
    pub runs: BTreeMap<String, Entry>,
    /// Those that have no run.
    pub others: Vec<Entry>,
    /// Each run that the jar made up after a failover, with the id of the instance that went on under it.
    pub recovery_runs: Vec<(String, String)>,
    pub first_logged: &'a HashMap<Owner, Time>,
}

/// A job id on one cluster or, with several, its lines that name none.
struct Part<'a> {
    id: &'a str,
    job: &'a Job,
    cluster: Option<&'a String>,
    is_shared: bool,
    runs: Vec<&'a String>,
}

impl Part<'_> {
    fn has_bare_lines(&self) -> bool {
        !self.is_shared || self.cluster.is_none()
    }

    fn sightings(&self) -> &[SeenJob] {
        self.cluster.and_then(|name| self.job.clusters.get(name)).map_or(&[], Vec::as_slice)
    }

    fn job_owners(&self) -> impl Iterator<Item = Owner> {
        let clusters = self.cluster.map(Some).into_iter().chain(self.has_bare_lines().then_some(None));
        clusters.map(|cluster| Owner::Job { id: self.id.into(), cluster: cluster.cloned() })
    }

    fn graphs(&self) -> impl Iterator<Item = Owner> {
        self.job.graphs.iter().filter(|_| self.has_bare_lines()).cloned().map(Owner::Graph)
    }
}

impl Sharing<'_> {
    pub fn share_out(&mut self, id: &str, job: &Job) {
        let cluster_of = |run: &String| self.runs.get(run)?.cluster.clone();
        let run_clusters = Vec::from_iter(job.runs.iter().map(cluster_of));
        // One name will do, since a platform may call the one cluster that ran the job by another.
        let is_shared =
            job.clusters.len() > 1 || BTreeSet::from_iter(run_clusters.iter().flatten()).len() > 1;
        let part = |cluster, runs| Part { id, job, cluster, is_shared, runs };
        let mut parts = Vec::new();
        if is_shared {
            for name in job.clusters.keys() {
                let runs = job.runs.iter().zip(&run_clusters).filter(|(_, of)| of.as_ref() == Some(name));
                parts.push(part(Some(name), runs.map(|(run, _)| run).collect()));
            }
            parts.push(part(None, Vec::new()));
        } else {
            parts.push(part(job.clusters.keys().next(), job.runs.iter().collect()));
        }

        let mut placed = BTreeSet::new();
        for part in parts {
            let has_lines =
                part.job_owners().chain(part.graphs()).any(|it| self.first_logged.contains_key(&it));
            if has_lines || part.cluster.is_some() || !part.runs.is_empty() {
                placed.extend(self.share_part(&part));
            }
        }
        for run in job.runs.difference(&placed) {
            let Some(entry) = self.runs.get_mut(run) else { continue };
            entry.jobs.push(id.into());
            entry.pipeline = entry.pipeline.take().or(job.name.clone());
            entry.shared_job.get_or_insert(id.into());
        }
    }

    /// Returns the runs that it gave a deployment.
    fn share_part(&mut self, part: &Part<'_>) -> Vec<String> {
        let deployments = self.history_of(part).deployments();
        // An execution graph is one JobManager's, so its late lines are not the next deployment's.
        let mut graphs = HashMap::<_, Vec<_>>::new();
        for graph in part.graphs() {
            let holder = self.first_logged.get(&graph).map(|time| holder_of(&deployments, *time));
            graphs.entry(holder).or_default().push(graph);
        }
        let mut placed = Vec::new();
        for (at, deployed) in describe(part, &deployments) {
            let deployment = &deployments[at];
            let run_entry = deployment.run.as_ref().and_then(|run| self.runs.remove(run));
            let mut entry = run_entry.unwrap_or_else(|| Entry { id: deployed.id(), ..Entry::default() });
            let silent = if deployed.is_alone { graphs.remove(&None) } else { None };
            let own = graphs.remove(&Some(at)).into_iter().chain(silent).flatten();
            entry.owners.extend(own.map(|graph| (graph, Some(part.id.into()))));
            give(&mut entry, part, &deployments, at, deployed);

            let made_up = deployment.recovery_runs.iter();
            self.recovery_runs.extend(made_up.clone().map(|run| (run.clone(), entry.id.clone())));
            placed.extend(made_up.chain(&deployment.run).cloned());
            match entry.run.clone() {
                Some(run) => _ = self.runs.insert(run, entry),
                None => self.others.push(entry),
            }
        }
        placed
    }

    fn history_of(&self, part: &Part<'_>) -> History {
        let is_own = |it: &&Boundary| !part.is_shared || it.cluster.as_ref() == part.cluster;
        let first_heard = |run: &&String| {
            let logged = self.first_logged.get(&Owner::Run(String::clone(run))).copied();
            let registered = self.runs.get(*run).and_then(|entry| entry.started);
            (String::clone(run), logged.into_iter().chain(registered).min())
        };
        History {
            boundaries: part.job.boundaries.iter().filter(is_own).cloned().collect(),
            offers: if part.has_bare_lines() { part.job.offers.clone() } else { Vec::new() },
            sightings: part.sightings().to_vec(),
            runs: part.runs.iter().map(first_heard).collect(),
            graph_times: part.graphs().filter_map(|graph| self.first_logged.get(&graph).copied()).collect(),
        }
    }
}

/// Each deployment that is an instance, with its index.
fn describe(part: &Part<'_>, deployments: &[Deployment]) -> Vec<(usize, Deployed)> {
    let has_job_id = deployments.iter().position(Deployment::claims_job_id).unwrap_or(0);
    let last_started = deployments.iter().rposition(Deployment::was_started).unwrap_or(0);
    let is_alone = deployments.iter().filter(|deployment| deployment.is_listed()).count() == 1;
    let (mut described, mut used_seconds) = (Vec::new(), BTreeSet::new());
    for (at, deployment) in deployments.iter().enumerate().filter(|(_, it)| it.is_listed()) {
        let first = deployment.starts.first();
        let given = first.and_then(|start| start.seen.as_ref()?.id_time);
        let mut id_time = given.or(deployment.started()).unwrap_or(deployment.from);
        while at != has_job_id && !used_seconds.insert(id_time.millis() / 1000) {
            id_time = id_time.plus_millis(1000);
        }
        let deployed = Deployed {
            job: part.id.into(),
            cluster: part.cluster.cloned(),
            span: deployment.from..deployments.get(at + 1).map_or(Time::MAX, |next| next.from),
            started: deployment.started(),
            unseen_start: first.filter(|start| start.seen.is_none()).map(|start| start.time),
            id_time: (at != has_job_id).then_some(id_time),
            end: deployment.end,
            is_replaced: at < last_started,
            is_alone,
            is_shared: part.is_shared,
        };
        described.push((at, deployed));
    }
    described
}

fn give(entry: &mut Entry, part: &Part<'_>, deployments: &[Deployment], at: usize, deployed: Deployed) {
    let deployment = &deployments[at];
    // Flink dates events as it dates starts, whatever zone the log was read in.
    let first_seen = |it: &Deployment| it.starts.iter().find_map(|start| start.seen.as_ref()?.started);
    let since = first_seen(deployment).filter(|_| at > 0).unwrap_or(Time::MIN);
    let until = deployments[at + 1..].iter().find_map(first_seen).unwrap_or(Time::MAX);
    let mut watched = WatchedJob::of(deployment, since..until, deployed.is_replaced);
    if let Some(job) = &mut watched {
        job.is_from_0_1 =
            part.sightings().iter().any(|it| it.opening.is_none() && job.starts.contains(&it.started));
    }

    let logged_name = deployment.starts.iter().find_map(|start| start.name.clone());
    let name = watched.as_ref().map(|job| job.name.clone()).or(logged_name).or(part.job.name.clone());
    entry.pipeline = entry.pipeline.take().or(name);
    entry.cluster = entry.cluster.take().or(part.cluster.cloned());
    entry.jobs.push(part.id.into());
    entry.seen_jobs.extend(watched);
    if part.is_shared && part.cluster.is_some() {
        entry.shared_job.get_or_insert(part.id.into());
    }
    for owner in part.job_owners() {
        if deployments.len() > 1 {
            entry.spans.insert(owner.clone(), deployed.span.clone());
        }
        entry.owners.push((owner, Some(part.id.into())));
    }

    entry.other_ids.push(deployed.id());
    if deployed.id_time.is_none() && !part.is_shared {
        entry.other_ids.extend(part.cluster.map(|cluster| format!("{}@{cluster}", part.id)));
    }
    // Any of its starts may have been taken for a submission, before its log arrived.
    for start in &deployment.starts {
        let by_flink = start.seen.as_ref().and_then(|seen| seen.started);
        let times =
            [start.time].into_iter().chain(by_flink).filter(|_| deployment.starts.len() > 1 || at > 0);
        entry.other_ids.extend(times.map(|time| deployed.id_at(Some(time))));
    }
    entry.deployed.push(deployed);
}
