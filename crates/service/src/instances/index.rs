//! Every instance, found by any of its ids or by an owner of its records.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    sync::Arc,
};

use logvane_model::{Owner, ReportedOutcome, Result, Time};
use logvane_store::{FactKey, Search, Store};

use super::{
    joining::join,
    launches::{Launch, launches_in},
};
use crate::facts::SeenJob;

/// One instance.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub id: String,
    pub run: Option<String>,
    pub pipeline: Option<String>,
    pub cluster: Option<String>,
    pub jobs: Vec<String>,
    /// Those of its jobs that a watched cluster has shown.
    pub seen_jobs: Vec<SeenJob>,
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
    pub fn leading_job(&self) -> Option<&SeenJob> {
        self.seen_jobs.iter().max_by_key(|job| (!job.state.is_final(), job.started))
    }
}

#[derive(Default)]
pub struct Index {
    entries: Vec<Arc<Entry>>,
    by_id: HashMap<String, usize>,
    by_owner: HashMap<Owner, usize>,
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
        for entry in join(owners, links, catalog.list(&FactKey::ALL)?, catalog.list(&FactKey::ALL)?) {
            // A job is stored anew whenever its plan is.
            let seen: Vec<_> = entry.seen_jobs.iter().map(|job| job.seen).collect();
            (&entry.id, &entry.pipeline, &entry.owners, entry.has_registered_graph, seen).hash(&mut hasher);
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

    pub fn owning(&self, owner: &Owner) -> Option<&Arc<Entry>> {
        self.by_owner.get(owner).map(|at| &self.entries[*at])
    }

    fn add(&mut self, entry: Entry) {
        let at = self.entries.len();
        for (owner, _) in &entry.owners {
            self.by_owner.insert(owner.clone(), at);
            let alias = match owner {
                Owner::Job { id, cluster: Some(cluster) } => format!("{id}@{cluster}"),
                Owner::Job { id, .. } | Owner::Graph(id) | Owner::Run(id) => id.clone(),
                Owner::Process(_) => continue,
            };
            self.by_id.entry(alias).or_insert(at);
        }
        self.by_id.insert(entry.id.clone(), at);
        self.entries.push(Arc::new(entry));
    }
}
