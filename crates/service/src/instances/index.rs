//! Every instance, found by any of its ids or by an owner of its records.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    sync::Arc,
};

use logvane_model::{JobState, Owner, ReportedOutcome, Result, Time};
use logvane_store::{FactKey, Search, Store};

use super::{
    Deployed, WatchedJob,
    history::{differ_by_zone, follows},
    joining::join,
    launches::{Launch, launches_in},
};
use crate::facts::{Roll, SeenJob};

/// One instance.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub id: String,
    /// Ids that it may have had before more was known, and that still find it.
    pub other_ids: Vec<String>,
    pub run: Option<String>,
    pub pipeline: Option<String>,
    pub cluster: Option<String>,
    pub jobs: Vec<String>,
    /// Which deployment of each of its jobs it is. A job that Flink has not taken from it has none.
    pub deployed: Vec<Deployed>,
    /// Those of its jobs that a watched cluster has shown.
    pub seen_jobs: Vec<WatchedJob>,
    /// Whose records are its own, each with the job that it stands for. Some may have none yet.
    pub owners: Vec<(Owner, Option<String>)>,
    /// The owners that are its own only for a time, as a job id is that was deployed more than once.
    pub spans: HashMap<Owner, Range<Time>>,
    /// A job id that another instance has too, so that lines which name only that are neither's.
    pub shared_job: Option<String>,
    pub has_registered_graph: bool,
    /// What whoever deployed it has said.
    pub reports: Vec<(ReportedOutcome, Time)>,
    pub started: Option<Time>,
}

impl Entry {
    /// When an owner's records are this instance's.
    pub fn span_of(&self, owner: &Owner) -> Range<Time> {
        self.spans.get(owner).cloned().unwrap_or(Search::ALL_TIME)
    }

    /// Whether one of its names holds each word of this lower-case text.
    pub fn mentions(&self, text: &str) -> bool {
        let names = || [&self.id].into_iter().chain(&self.pipeline).chain(&self.cluster).chain(&self.jobs);
        text.split_whitespace().all(|word| names().any(|name| name.to_lowercase().contains(word)))
    }

    /// Its own run id, and the others that its lines give.
    pub fn run_ids(&self) -> impl Iterator<Item = &String> {
        self.owners.iter().filter_map(|(owner, _)| if let Owner::Run(run) = owner { Some(run) } else { None })
    }

    /// The job whose state stands for the instance: the newest, preferring one that has not ended.
    pub fn leading_job(&self) -> Option<&WatchedJob> {
        self.seen_jobs.iter().max_by_key(|job| (!job.state.is_final(), job.started))
    }

    /// How and when its last job ended, if the logs have the end of each.
    pub fn logged_end(&self) -> Option<(JobState, Time)> {
        let ends = self.deployed.iter().map(|deployed| deployed.end).collect::<Option<Vec<_>>>()?;
        ends.into_iter().max_by_key(|(_, time)| *time)
    }

    /// By Flink, else by the logs.
    pub fn state(&self) -> Option<JobState> {
        self.leading_job().map(|job| job.state).or(self.logged_end().map(|(state, _)| state))
    }

    /// Whether each of its job ids has been deployed again.
    pub fn is_replaced(&self) -> bool {
        !self.deployed.is_empty() && self.deployed.iter().all(|deployed| deployed.is_replaced)
    }

    /// Whether a launch submitted one of its jobs, and not another deployment of that job id.
    pub fn was_submitted_by(&self, launch: &Launch) -> bool {
        let is_its = |it: &Deployed| launch.job.as_ref() == Some(&it.job) && it.span.contains(&launch.ended);
        self.deployed.iter().any(is_its)
    }
}

#[derive(Default)]
pub struct Index {
    entries: Vec<Arc<Entry>>,
    by_id: HashMap<String, usize>,
    by_owner: HashMap<Owner, Vec<usize>>,
    /// Deploys whose lines name no run.
    pub launches: Vec<Launch>,
    /// Changes whenever a stream may have come to belong to another instance, pipeline or node.
    pub fingerprint: u64,
}

impl Index {
    pub fn load(store: &Store) -> Result<Self> {
        let (owners, links) = store.owners_and_links()?;
        let catalog = store.catalog();
        let mut index = Self { launches: launches_in(&links), ..Self::default() };
        let mut hasher = DefaultHasher::new();
        let mut seen_jobs: Vec<SeenJob> = catalog.list(&FactKey::ALL)?;
        // A job is stored anew whenever its plan is.
        seen_jobs.iter().for_each(|job| job.seen.hash(&mut hasher));
        confirm(&mut seen_jobs, &catalog.list(&FactKey::ALL)?);
        for entry in join(owners, links, seen_jobs, catalog.list(&FactKey::ALL)?) {
            (&entry.id, &entry.pipeline, &entry.owners, entry.has_registered_graph).hash(&mut hasher);
            entry.deployed.iter().for_each(|deployed| deployed.span.hash(&mut hasher));
            index.add(entry);
        }
        index.fingerprint = hasher.finish();
        Ok(index)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.iter()
    }

    pub fn find(&self, id: &str) -> Option<&Arc<Entry>> {
        self.by_id.get(id).map(|at| &self.entries[*at])
    }

    /// The instances that have records of an owner. Only a job id can have several.
    pub fn sharing(&self, owner: &Owner) -> impl Iterator<Item = &Arc<Entry>> + use<'_> {
        self.by_owner.get(owner).into_iter().flatten().map(|at| &self.entries[*at])
    }

    /// The instance of an owner's record of this time.
    pub fn owning(&self, owner: &Owner, time: Time) -> Option<&Arc<Entry>> {
        self.sharing(owner).find(|entry| entry.span_of(owner).contains(&time))
    }

    /// The time that belongs in the id of a submission which Flink shows for the first time. If the
    /// log has already given its instance an id, it is that one's.
    pub fn id_time_for(&self, cluster: &str, job: &str, started: Time) -> Option<Time> {
        let owners = [Some(cluster.into()), None].map(|cluster| Owner::Job { id: job.into(), cluster });
        let known = owners.iter().flat_map(|owner| self.sharing(owner)).flat_map(|entry| &entry.deployed);
        let is_here = |it: &&Deployed| it.cluster.as_ref().map_or(!it.is_shared, |name| name == cluster);
        let known = Vec::from_iter(known.filter(|it| it.job == job).filter(is_here));
        let is_this = |it: &&&Deployed| {
            let began_then = match it.started {
                Some(_) => it.unseen_start.is_some_and(|logged| follows(logged, started)),
                None => it.span.contains(&started),
            };
            began_then && it.end.is_none_or(|(_, ended)| ended >= started)
        };
        let is_shifted =
            |it: &&&Deployed| it.unseen_start.is_some_and(|logged| differ_by_zone(logged, started));
        match known.iter().rfind(is_this).or_else(|| known.iter().find(is_shifted)) {
            Some(deployed) => deployed.id_time,
            None => (!known.is_empty()).then_some(started),
        }
    }

    fn add(&mut self, entry: Entry) {
        let at = self.entries.len();
        for (owner, _) in &entry.owners {
            self.by_owner.entry(owner.clone()).or_default().push(at);
            if let Owner::Graph(id) | Owner::Run(id) = owner {
                self.by_id.entry(id.clone()).or_insert(at);
            }
        }
        for id in &entry.other_ids {
            self.by_id.entry(id.clone()).or_insert(at);
        }
        self.by_id.insert(entry.id.clone(), at);
        self.entries.push(Arc::new(entry));
    }
}

/// A job's own row changes only with its state, so its cluster's roll knows better when it was last seen.
fn confirm(jobs: &mut [SeenJob], rolls: &[Roll]) {
    for job in jobs {
        let lists =
            |roll: &&Roll| roll.cluster == job.cluster && roll.jobs.get(&job.id) == Some(&job.started);
        job.seen = rolls.iter().find(lists).map_or(job.seen, |roll| roll.time.max(job.seen));
    }
}
