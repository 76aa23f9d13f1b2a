//! Puts instances together from Flink's jobs, registrations, and the owners and links in the logs.
//!
//! Ids are joined only by what a record, Flink or a platform says, never by name. Time only tells apart the
//! deployments of one job id.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use logvane_model::{Owner, Time, is_dot_segment};
use logvane_parse::LaunchStep;
use logvane_store::{BoundaryKind, KnownOwner, Link};

use super::{
    Entry,
    sharing::{Job, Sharing},
};
use crate::facts::{RunFact, RunPart, SeenJob};

pub fn join(owners: Vec<KnownOwner>, links: Vec<Link>, seen: Vec<SeenJob>, runs: Vec<RunFact>) -> Vec<Entry> {
    let mut facts = Facts::default();
    facts.add_aliases(&links);
    runs.into_iter().for_each(|fact| facts.add_run_fact(fact));
    owners.into_iter().for_each(|known| facts.add_owner(known));
    links.into_iter().for_each(|link| facts.add_link(link));
    seen.into_iter().for_each(|job| facts.add_seen(job));

    let Facts { runs, jobs, graphs, first_logged, .. } = facts;
    let mut sharing =
        Sharing { runs, others: Vec::new(), recovery_runs: Vec::new(), first_logged: &first_logged };
    for (id, job) in &jobs {
        sharing.share_out(id, job);
    }
    let Sharing { mut runs, mut others, recovery_runs, .. } = sharing;
    let linked: BTreeSet<_> = jobs.values().flat_map(|job| &job.graphs).collect();
    for graph in graphs.iter().filter(|graph| !linked.contains(graph)) {
        let owners = vec![(Owner::Graph(graph.clone()), None)];
        others.push(Entry { id: graph.clone(), owners, ..Entry::default() });
    }

    let mut absorbed = HashMap::<String, Vec<Entry>>::new();
    for (run, instance) in recovery_runs {
        // One that went on to submit a job of its own is an instance too.
        if runs.get(&run).is_some_and(|entry| entry.jobs.is_empty()) {
            absorbed.entry(instance).or_default().extend(runs.remove(&run));
        }
    }
    let mut entries = Vec::from_iter(runs.into_values().chain(others));
    for entry in &mut entries {
        entry.started = start_of(entry, &first_logged);
        entry.owners.extend(absorbed.remove(&entry.id).into_iter().flatten().flat_map(|run| run.owners));
    }
    entries
}

/// When Flink started its job, else when it first logged, else when it was registered.
fn start_of(entry: &Entry, first_logged: &HashMap<Owner, Time>) -> Option<Time> {
    let first_line = |(owner, _): &(Owner, _)| match entry.span_of(owner).start {
        Time::MIN => first_logged.get(owner).copied(),
        from => Some(from),
    };
    let submitted = entry.deployed.iter().filter_map(|deployed| deployed.started);
    let logged = entry.owners.iter().filter_map(first_line).chain(submitted).min();
    entry.seen_jobs.iter().filter_map(|job| job.started).min().or(logged).or(entry.started)
}

#[derive(Default)]
struct Facts {
    runs: BTreeMap<String, Entry>,
    /// The run that each id made up by the jar stands for.
    aliases: HashMap<String, String>,
    jobs: BTreeMap<String, Job>,
    graphs: BTreeSet<String>,
    first_logged: HashMap<Owner, Time>,
}

impl Facts {
    /// An id that stands for several runs stays a run of its own.
    fn add_aliases(&mut self, links: &[Link]) {
        let mut meanings: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for link in links {
            if let Link::RunAlias { alias, run } = link {
                meanings.entry(alias).or_default().push(run);
            }
        }
        for (alias, runs) in &meanings {
            if let [run] = runs[..]
                && !meanings.contains_key(run)
            {
                self.run(run).owners.push((Owner::Run(String::clone(alias)), None));
                self.aliases.insert(String::clone(alias), run.clone());
            }
        }
    }

    fn run(&mut self, run: &str) -> &mut Entry {
        let run = self.aliases.get(run).map_or(run, String::as_str);
        self.runs.entry(run.into()).or_insert_with(|| Entry {
            // Logs can name any run, and its page needs an address.
            id: if is_dot_segment(run) { format!("run{run}") } else { run.into() },
            run: Some(run.into()),
            owners: vec![(Owner::Run(run.into()), None)],
            ..Entry::default()
        })
    }

    fn add_run_fact(&mut self, RunFact { run, part }: RunFact) {
        let entry = self.run(&run);
        match part {
            RunPart::Registered(time) => entry.started = Some(time),
            RunPart::Reported(outcome, time) => {
                entry.started.get_or_insert(time);
                entry.reports.push((outcome, time));
            }
            RunPart::Pipeline(name) => entry.pipeline = Some(name),
            RunPart::Cluster(name) => entry.cluster = Some(name),
            RunPart::Graph { inner_runs } => {
                entry.has_registered_graph = true;
                entry.owners.extend(inner_runs.into_iter().map(|inner| (Owner::Run(inner), None)));
            }
        }
    }

    fn add_owner(&mut self, KnownOwner { owner, since }: KnownOwner) {
        match &owner {
            Owner::Run(run) if self.is_inner_run(run) => {}
            Owner::Run(run) => _ = self.run(run),
            Owner::Job { id, cluster } => {
                let job = self.jobs.entry(id.clone()).or_default();
                job.clusters.extend(cluster.clone().map(|cluster| (cluster, Vec::new())));
            }
            Owner::Graph(graph) => _ = self.graphs.insert(graph.clone()),
            Owner::Process(_) => {}
        }
        let first = self.first_logged.entry(owner).or_insert(since);
        *first = since.min(*first);
    }

    fn is_inner_run(&self, run: &str) -> bool {
        let mut outer = run.match_indices('.').filter_map(|(dot, _)| self.runs.get(&run[..dot]));
        outer.any(|outer| {
            outer.owners.iter().any(|(owner, _)| matches!(owner, Owner::Run(inner) if inner == run))
        })
    }

    fn add_link(&mut self, link: Link) {
        match link {
            Link::RunJob { run, job } => {
                let run = self.run(&run).run.clone();
                self.jobs.entry(job).or_default().runs.extend(run);
            }
            Link::RunCluster { run, cluster } => _ = self.run(&run).cluster.get_or_insert(cluster),
            Link::Launch { time, step: LaunchStep::Submitted { job }, .. } => {
                self.jobs.entry(job).or_default().offers.push(time)
            }
            Link::RunAlias { .. } | Link::Launch { .. } => {}
            Link::Boundary(mut boundary) => {
                if let BoundaryKind::Offered { run } | BoundaryKind::Recovered { run: Some(run) } =
                    &mut boundary.kind
                {
                    self.resolve_alias(run);
                }
                self.jobs.entry(boundary.job.clone()).or_default().boundaries.push(boundary);
            }
            Link::GraphJob { graph, job } => _ = self.jobs.entry(job).or_default().graphs.insert(graph),
            Link::JobName { job, name } => self.jobs.entry(job).or_default().name = Some(name),
        }
    }

    fn add_seen(&mut self, mut job: SeenJob) {
        job.run.iter_mut().for_each(|run| self.resolve_alias(run));
        self.jobs
            .entry(job.id.clone())
            .or_default()
            .clusters
            .entry(job.cluster.clone())
            .or_default()
            .push(job);
    }

    fn resolve_alias(&self, run: &mut String) {
        if let Some(meant) = self.aliases.get(run) {
            run.clone_from(meant);
        }
    }
}
