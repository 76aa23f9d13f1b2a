//! Gathers all that is known about one deploy: from its log, from its caller, and from Flink.

use std::sync::Arc;

use logvane_model::{
    BUILD_NODE, Deploy, Evidence, JobState, Level, LogFilter, Order, Place, Record, ReportedOutcome, Result,
    Time,
};
use logvane_parse::{LaunchStep, has_stack};
use logvane_store::FactKey;

use crate::{
    Core,
    facts::RunError,
    instances::{Entry, Index, Launch, Placement},
};

/// The end of a construction log that is read for its outcome.
const LAST_LINES: usize = 50;
/// How far back the log of a launch goes whose start was not logged on its thread.
const UNKNOWN_BUILD_MILLIS: i64 = 10 * 60_000;

/// A failure, and who says so. Its text is empty where the cause was not given.
pub struct Testimony {
    pub time: Time,
    pub text: String,
    pub evidence: Evidence,
}

#[derive(Default)]
pub struct Dossier {
    /// The parts that need no judgement.
    pub deploy: Deploy,
    pub submitted: Option<Time>,
    pub building: Option<Time>,
    /// When a job was accepted. The inner `None` is an unknown time.
    pub accepted: Option<Option<Time>>,
    /// When one last was, since a run id can be used again.
    pub last_accepted: Option<Time>,
    pub has_run: bool,
    pub ran: Option<Time>,
    /// How often its tasks have stopped, if they never ran for long.
    pub early_stops: usize,
    pub job_state: Option<JobState>,
    /// Flink is being asked about its job.
    pub is_watched: bool,
    /// Statements that the deploy failed, the most telling first.
    pub failures: Vec<Testimony>,
    /// The latest failure of its job.
    pub setback: Option<Testimony>,
    /// The exception that its construction log ends with.
    pub last_words: Option<Testimony>,
    pub last_heard: Option<Time>,
}

impl Dossier {
    pub fn awaiting(id: &str) -> Self {
        Self { deploy: Deploy { id: id.into(), ..Deploy::default() }, ..Self::default() }
    }

    pub fn of_launch(core: &Arc<Core>, launch: &Launch) -> Result<Self> {
        let mut dossier = Self::awaiting(&launch.id());
        dossier.add_launch(launch);
        dossier.add_log(core)?;
        // Other launches' failures can be in a shared log.
        dossier.failures.retain(|failure| failure.time == launch.ended);
        Ok(dossier)
    }

    pub fn of_instance(core: &Arc<Core>, index: &Index, entry: &Arc<Entry>) -> Result<Self> {
        let (instance, placement) = (core.describe(entry), Placement::load(&core.store, entry.clone())?);
        let mut dossier = Self::awaiting(&entry.id);
        (dossier.deploy.pipeline, dossier.deploy.cluster, dossier.deploy.has_instance) =
            (instance.pipeline, instance.cluster, true);
        (dossier.job_state, dossier.is_watched) =
            (instance.state, instance.state.is_some() && !instance.stale);

        let places: Vec<_> = placement.streams().map(|stream| stream.place).collect();
        let is_build = |place: &Place| matches!(place, Place::Node(node) if node == BUILD_NODE);
        let launch = index
            .launches
            .iter()
            .find(|launch| entry.was_submitted_by(launch) || launch.application.as_ref() == Some(&entry.id));
        match launch.filter(|_| !places.iter().any(is_build) && entry.shared_job.is_none()) {
            Some(launch) => dossier.add_launch(launch),
            None if entry.run.is_some() => {
                let node = Some(BUILD_NODE.into());
                dossier.deploy.log =
                    Some(LogFilter { instance: Some(entry.id.clone()), node, ..LogFilter::default() });
            }
            None => {}
        }
        dossier.add_log(core)?;
        if dossier.deploy.log_is_shared {
            dossier.failures.clear();
        }
        dossier.add_reports(core, entry)?;

        let has_tasks = places.iter().any(|place| !is_build(place));
        if !entry.jobs.is_empty() || has_tasks {
            let started = entry.seen_jobs.iter().filter_map(|job| job.started).min();
            let last_started = entry.seen_jobs.iter().filter_map(|job| job.started).max();
            dossier.last_accepted = dossier.last_accepted.max(last_started);
            dossier.accepted = Some(started.or(dossier.accepted.flatten()));
        }
        let has_where_lines = places.iter().any(|place| matches!(place, Place::Node(_)) && !is_build(place));
        dossier.has_run = has_where_lines && entry.seen_jobs.is_empty();
        if dossier.accepted.is_some() {
            dossier.add_story(core, &placement)?;
        }
        dossier.last_heard = dossier.last_heard.or(entry.started);
        dossier.deploy.started = entry.started;
        Ok(dossier)
    }

    fn add_launch(&mut self, launch: &Launch) {
        // An application's main() runs on a thread that Flink shares out, and can end on another.
        let thread = Some(&launch.thread).filter(|thread| !thread.is_empty() && launch.began.is_some());
        let since = launch.began.unwrap_or(launch.ended.plus_millis(-UNKNOWN_BUILD_MILLIS));
        self.deploy.log = Some(LogFilter {
            q: thread.map(|thread| format!("thread:{}", logvane_model::query::quoted(thread))),
            process: Some(launch.process.clone()),
            since: Some(since.to_string()),
            until: Some(launch.ended.plus_millis(1).to_string()),
            ..LogFilter::default()
        });
        self.deploy.log_is_shared = thread.is_none();
        self.building = launch.began.or(Some(launch.ended));
        self.accepted = launch.job.as_ref().map(|_| Some(launch.ended));
    }

    fn add_log(&mut self, core: &Arc<Core>) -> Result<()> {
        let Some(filter) = &self.deploy.log else { return Ok(()) };
        let newest = core.page(filter, Order::Desc, None, LAST_LINES)?;
        let first = match newest.next {
            Some(_) => core.page(filter, Order::Asc, None, 1)?.records.first().map(|record| record.time),
            None => newest.records.last().map(|record| record.time),
        };
        self.building = self.building.or(first);
        self.last_heard = newest.records.first().map(|record| record.time);

        let testimony = |record: &Record| Testimony {
            time: record.time,
            text: record.message.clone(),
            evidence: Evidence::Log,
        };
        for record in &newest.records {
            match LaunchStep::of(record.logger.as_deref().unwrap_or_default(), &record.message) {
                Some(LaunchStep::Failed | LaunchStep::Refused) => self.failures.push(testimony(record)),
                Some(LaunchStep::Submitted { .. }) => {
                    self.accepted = Some(Some(record.time));
                    self.last_accepted = self.last_accepted.max(Some(record.time));
                }
                Some(LaunchStep::Began | LaunchStep::Named { .. }) | None => {}
            }
        }
        self.failures.sort_by_key(|failure| !has_stack(&failure.text));
        // Where Flink itself logs no cause, the job's code may have, just before.
        let is_flinks = |record: &&Record| {
            record.logger.as_ref().is_some_and(|logger| logger.starts_with("org.apache.flink."))
        };
        let last = newest.records.iter().find(|record| !is_flinks(record));
        self.last_words = last
            .filter(|record| record.level >= Some(Level::Error) && has_stack(&record.message))
            .map(testimony);
        Ok(())
    }

    fn add_reports(&mut self, core: &Core, entry: &Entry) -> Result<()> {
        for (outcome, time) in &entry.reports {
            self.last_heard = self.last_heard.max(Some(*time));
            match outcome {
                ReportedOutcome::Started => self.submitted = Some(*time),
                ReportedOutcome::Submitted => {
                    self.accepted = Some(self.accepted.flatten().or(Some(*time)));
                    self.last_accepted = self.last_accepted.max(Some(*time));
                }
                ReportedOutcome::Failed => {
                    let mut error = None;
                    for run in entry.run_ids() {
                        error = error.or(core.store.catalog().get::<RunError>(&FactKey::of(run))?);
                    }
                    let (text, evidence) =
                        error.map_or((String::new(), Evidence::Report), |error| (error.text, error.evidence));
                    // A reply's trace can name what the log's does not.
                    let place = if has_stack(&text) {
                        0
                    } else {
                        self.failures.iter().filter(|known| has_stack(&known.text)).count()
                    };
                    self.failures.insert(place, Testimony { time: *time, text, evidence });
                }
            }
        }
        Ok(())
    }

    fn add_story(&mut self, core: &Core, placement: &Placement) -> Result<()> {
        let story = core.story(placement)?;
        self.accepted = Some(self.accepted.flatten().or(story.submitted()));
        (self.has_run, self.ran) = (self.has_run || story.has_run(), story.first_ran());
        let (ended, end) = story.end().unzip();
        self.job_state = self.job_state.or(end);
        // A job that nobody watches is known to have run only for as long as it logged.
        let now = match ended.filter(|_| self.job_state.is_some_and(JobState::is_final)) {
            Some(ended) => ended,
            None if self.is_watched => Time::now(),
            None => core.instance_tally(placement)?.times.as_ref().map_or(Time::MIN, |times| times.end),
        };
        self.early_stops = story.stops_without_a_steady_run(now);
        if self.early_stops > 0 || !self.has_run {
            self.setback = story.latest_cause(&core.store)?.map(|(time, text, is_logged)| Testimony {
                time,
                text,
                evidence: if is_logged { Evidence::Log } else { Evidence::Flink },
            });
        }
        Ok(())
    }
}
