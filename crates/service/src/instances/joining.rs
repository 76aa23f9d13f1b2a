//! Puts instances together from Flink's jobs, registrations, and the owners and links in the logs.
//!
//! Ids are joined only by what a record, Flink or a platform says, never by name or time.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use logvane_model::{Owner, Time, is_dot_segment};
use logvane_store::{KnownOwner, Link};

use super::Entry;
use crate::facts::{RunFact, RunPart, SeenJob};

pub fn join(owners: Vec<KnownOwner>, links: Vec<Link>, seen: Vec<SeenJob>, runs: Vec<RunFact>) -> Vec<Entry> {
    let mut facts = Facts::default();
    facts.add_aliases(&links);
    runs.into_iter().for_each(|fact| facts.add_run_fact(fact));
    owners.into_iter().for_each(|known| facts.add_owner(known));
    links.into_iter().for_each(|link| facts.add_link(link));
    seen.into_iter().for_each(|job| facts.add_seen(job));

    let Facts { mut runs, jobs, graphs, first_logged, .. } = facts;
    let mut entries = Vec::new();
    for (id, job) in &jobs {
        entries.extend(job.share_out(id, &mut runs, &first_logged));
    }
    let linked: BTreeSet<_> = jobs.values().flat_map(|job| &job.graphs).collect();
    for graph in graphs.iter().filter(|graph| !linked.contains(graph)) {
        let owners = vec![(Owner::Graph(graph.clone()), None)];
        entries.push(Entry { id: graph.clone(), owners, ..Entry::default() });
    }

    let with_start = |entry: Entry| {
        let logged = entry.owners.iter().filter_map(|(owner, _)| first_logged.get(owner)).min().copied();
        let started = entry.seen_jobs.iter().filter_map(|job| job.started).min().or(logged).or(entry.started);
        Entry { started, ..entry }
    };
    runs.into_values().chain(entries).map(with_start).collect()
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

/// All that is known about one job id.
#[derive(Default)]
struct Job {
    name: Option<String>,
    /// The clusters that ran it, with what Flink said where it is watched.
    clusters: BTreeMap<String, Option<SeenJob>>,
    runs: BTreeSet<String>,
    graphs: BTreeSet<String>,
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
                job.clusters.extend(cluster.clone().map(|cluster| (cluster, None)));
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
            Link::RunAlias { .. } | Link::Launch { .. } => {}
            Link::GraphJob { graph, job } => _ = self.jobs.entry(job).or_default().graphs.insert(graph),
            Link::JobName { job, name } => self.jobs.entry(job).or_default().name = Some(name),
        }
    }

    fn add_seen(&mut self, job: SeenJob) {
        let known =
            self.jobs.entry(job.id.clone()).or_default().clusters.entry(job.cluster.clone()).or_default();
        // A job id can be used again, so a final state holds only until a later start.
        let rank = |job: &SeenJob| (job.started, job.state.is_final());
        if known.as_ref().is_none_or(|known| rank(known) < rank(&job)) {
            *known = Some(job);
        }
    }
}

impl Job {
    /// Gives the job to the runs that it belongs to, and returns the instances that it makes by itself.
    fn share_out(
        &self,
        id: &str,
        runs: &mut BTreeMap<String, Entry>,
        first_logged: &HashMap<Owner, Time>,
    ) -> Vec<Entry> {
        let is_shared = self.clusters.len() > 1 || self.runs.len() > 1;
        let bare_owners = || {
            let graphs = self.graphs.iter().cloned().map(Owner::Graph);
            [Owner::Job { id: id.into(), cluster: None }].into_iter().chain(graphs)
        };
        let give = |entry: &mut Entry, cluster: Option<&String>, is_sole_owner: bool| {
            entry.jobs.push(id.into());
            let seen = cluster.and_then(|cluster| self.clusters.get(cluster)?.clone());
            entry.pipeline =
                entry.pipeline.take().or(seen.as_ref().map(|job| job.name.clone())).or(self.name.clone());
            entry.cluster = entry.cluster.take().or(cluster.cloned());
            entry.seen_jobs.extend(seen);
            let on_cluster =
                cluster.map(|cluster| Owner::Job { id: id.into(), cluster: Some(cluster.clone()) });
            let owners =
                on_cluster.filter(|_| is_sole_owner).into_iter().chain(bare_owners().filter(|_| !is_shared));
            entry.owners.extend(owners.map(|owner| (owner, Some(id.into()))));
            entry.shared_job = entry.shared_job.take().or(is_shared.then(|| id.into()));
        };

        let only_cluster = self.clusters.keys().next().filter(|_| self.clusters.len() == 1);
        let cluster_of = |run: &Entry| {
            // A platform may call the one cluster that ran the job by another name.
            run.cluster
                .as_ref()
                .and_then(|name| self.clusters.get_key_value(name))
                .map(|(name, _)| name)
                .or(only_cluster)
        };
        let claims: Vec<_> = self.runs.iter().map(|run| runs.get(run).and_then(cluster_of)).collect();
        let is_sole_claim = |cluster| claims.iter().filter(|claim| **claim == cluster).count() == 1;
        for (run, cluster) in self.runs.iter().zip(&claims) {
            if let Some(entry) = runs.get_mut(run) {
                give(entry, *cluster, is_sole_claim(*cluster));
            }
        }

        let mut entries = Vec::new();
        for cluster in self.clusters.keys().filter(|cluster| !is_sole_claim(Some(cluster))) {
            let mut entry = Entry {
                id: if is_shared { format!("{id}@{cluster}") } else { id.into() },
                ..Entry::default()
            };
            give(&mut entry, Some(cluster), true);
            entries.push(entry);
        }
        let has_home = !is_shared && (!self.clusters.is_empty() || !self.runs.is_empty());
        if !has_home && bare_owners().any(|owner| first_logged.contains_key(&owner)) {
            let owners = bare_owners().map(|owner| (owner, Some(id.into()))).collect();
            let pipeline = self.name.clone();
            entries.push(Entry {
                id: id.into(),
                pipeline,
                jobs: vec![id.into()],
                owners,
                ..Entry::default()
            });
        }
        entries
    }
}
