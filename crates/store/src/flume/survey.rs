//! Finds the Flume table's runs and nodes by skip-scan: one row of each, then a jump past the rest.
//! What is found stays in memory; nothing is copied.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use logvane_model::{BUILD_NODE, Owner, Place, Time};
use logvane_parse::Claim;

use super::{
    COLUMN, FlumeTable,
    key::{RowKey, stream_of},
    read::{read_row, row_parser},
};
use crate::{
    Catalog, Directory, KnownOwner, Link, Result,
    catalog::Detail,
    engine::{gateway::Scan, prefix_range},
};

/// A survey counts as fresh for this long, or for ten times as long as it took.
const FRESH: Duration = Duration::from_secs(3);
/// How long a listing waits for the first survey before it shows what has been found so far.
const FIRST_WAIT: Duration = Duration::from_secs(3);
/// A run that began longer ago than this has submitted its jobs.
const BUILD_MILLIS: i64 = 3_600_000;
const SUBMITTED_FILTER: &str = "ValueFilter(=, 'substring: is submitted.')";
const JOBS_OF_A_RUN: usize = 100;

#[derive(Default)]
pub(super) struct Survey {
    owners: BTreeMap<Owner, Surveyed>,
    fresh_until: Option<Instant>,
}

#[derive(Default)]
struct Surveyed {
    since: Option<Time>,
    /// Each node, with the chain on whose thread its first row was logged.
    nodes: BTreeMap<String, String>,
    jobs: BTreeSet<String>,
    fresh_until: Option<Instant>,
}

impl Surveyed {
    fn add_to(&self, directory: &mut Directory) {
        for (node, task) in &self.nodes {
            directory.flume_places.insert(Place::Node(node.clone()));
            directory.add(Detail::Place(Place::Node(node.clone())));
            directory.add(Detail::Delivered);
            if !task.is_empty() {
                directory.add(Detail::NodeTask { node: node.clone(), task: task.clone() });
            }
        }
    }
}

impl FlumeTable {
    /// Starts a survey of the whole table in the background when one is due.
    pub fn keep_surveyed(self: &Arc<Self>, catalog: &Arc<Catalog>) -> Result<()> {
        let fresh_until = self.survey.lock().fresh_until;
        if is_fresh(fresh_until) || self.surveying.is_locked() {
            return Ok(());
        }
        let (table, catalog) = (self.clone(), catalog.clone());
        let (done, outcome) = mpsc::channel();
        std::thread::spawn(move || {
            if let Err(mpsc::SendError(Err(error))) = done.send(table.survey_all(&catalog)) {
                tracing::warn!("cannot list the Flume table's runs: {error}");
            }
        });
        if fresh_until.is_none() { outcome.recv_timeout(FIRST_WAIT).unwrap_or(Ok(())) } else { Ok(()) }
    }

    pub fn add_known(&self, owners: &mut Vec<KnownOwner>, links: &mut Vec<Link>) {
        for (owner, surveyed) in &self.survey.lock().owners {
            owners.extend(surveyed.since.map(|since| KnownOwner { owner: owner.clone(), since }));
            if let Owner::Run(run) = owner {
                links.extend(
                    surveyed.jobs.iter().map(|job| Link::RunJob { run: run.clone(), job: job.clone() }),
                );
            }
        }
    }

    /// Surveys one run on the spot, so that its page never waits for the whole table.
    pub fn add_places(&self, directory: &mut Directory, catalog: &Catalog) -> Result<()> {
        let fresh_until = self.survey.lock().owners.get(&directory.owner).and_then(|known| known.fresh_until);
        if let (Owner::Run(run), false) = (&directory.owner, is_fresh(fresh_until)) {
            let started = Instant::now();
            let keys = prefix_range(format!("{run}.").as_bytes());
            self.survey_range(keys.start, &keys.end, catalog)?;
            if let Some(surveyed) = self.survey.lock().owners.get_mut(&directory.owner) {
                surveyed.fresh_until = Some(fresh_after(started));
            }
        }
        if let Some(surveyed) = self.survey.lock().owners.get(&directory.owner) {
            surveyed.add_to(directory);
        }
        Ok(())
    }

    pub fn add_all_places(
        &self,
        directories: &mut BTreeMap<Owner, Directory>,
        catalog: &Catalog,
    ) -> Result<()> {
        self.survey_all(catalog)?;
        for (owner, surveyed) in &self.survey.lock().owners {
            surveyed.add_to(
                directories.entry(owner.clone()).or_insert_with(|| Directory::new(owner.clone(), [])),
            );
        }
        Ok(())
    }

    fn survey_all(&self, catalog: &Catalog) -> Result<()> {
        let _alone = self.surveying.lock();
        if !is_fresh(self.survey.lock().fresh_until) {
            let started = Instant::now();
            // An empty stop key is the end of the table.
            self.survey_range(vec![0], &[], catalog)?;
            self.survey.lock().fresh_until = Some(fresh_after(started));
        }
        Ok(())
    }

    fn survey_range(&self, mut start: Vec<u8>, stop: &[u8], catalog: &Catalog) -> Result<()> {
        let mut parser = row_parser()?;
        while stop.is_empty() || start.as_slice() < stop {
            let scan = Scan { column: COLUMN, start, stop: stop.into(), limit: Some(1), ..Scan::default() };
            let Some(entry) = self.gateway.scan(&self.name, &scan)?.pop() else { break };
            let Some(key) = RowKey::parse(&entry.0) else {
                // Flume keys a line in any other layout by its first word, so skip that word.
                let word = entry.0.iter().rposition(|byte| *byte == b'.').unwrap_or(0);
                start = [&entry.0[..word], b".:"].concat().max([&entry.0[..], &[0]].concat());
                continue;
            };
            let mut task = String::new();
            read_row(&mut parser, &entry, |_, event| task = event.task.into());
            self.note_node(&key, task, catalog)?;
            start = key.skip_ahead();
        }
        Ok(())
    }

    fn note_node(&self, key: &RowKey<'_>, task: String, catalog: &Catalog) -> Result<()> {
        let stream = stream_of(key.whereabouts);
        let Place::Node(node) = stream.place else { return Ok(()) };
        let is_new =
            !self.survey.lock().owners.get(&stream.owner).is_some_and(|run| run.nodes.contains_key(&node));
        let may_submit = is_new || key.time > Time::now().plus_millis(-BUILD_MILLIS);
        let jobs =
            if node == BUILD_NODE && may_submit { self.submitted_jobs(key.whereabouts)? } else { Vec::new() };

        let mut survey = self.survey.lock();
        let surveyed = survey.owners.entry(stream.owner).or_default();
        let jobs_before = surveyed.jobs.len();
        surveyed.since = Some(surveyed.since.map_or(key.time, |since| since.min(key.time)));
        surveyed.nodes.entry(node).or_insert(task);
        surveyed.jobs.extend(jobs);
        if is_new || surveyed.jobs.len() > jobs_before {
            catalog.note_change();
        }
        Ok(())
    }

    fn submitted_jobs(&self, whereabouts: &str) -> Result<Vec<String>> {
        let keys = prefix_range(format!("{whereabouts}.").as_bytes());
        let scan = Scan {
            column: COLUMN,
            start: keys.start,
            stop: keys.end,
            reversed: false,
            limit: Some(JOBS_OF_A_RUN),
            filter: Some(SUBMITTED_FILTER),
        };
        let (mut parser, mut jobs) = (row_parser()?, Vec::new());
        for entry in self.gateway.scan(&self.name, &scan)? {
            read_row(&mut parser, &entry, |key, event| {
                if let (Some(Claim::Submitted { job }), true) = (event.claim, key.whereabouts == whereabouts)
                {
                    jobs.push(job.into());
                }
            });
        }
        Ok(jobs)
    }
}

fn is_fresh(until: Option<Instant>) -> bool {
    until.is_some_and(|until| Instant::now() < until)
}

fn fresh_after(started: Instant) -> Instant {
    Instant::now() + FRESH.max(started.elapsed() * 10)
}
