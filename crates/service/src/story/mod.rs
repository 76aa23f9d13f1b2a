//! An instance's story: what its logs and Flink say has happened to it.
//!
//! Deploy outcomes, problems, comparisons and the timeline all read it, so they cannot disagree.

mod cards;
mod checkpoints;
mod event;
mod exceptions;
mod failures;
mod fold;
mod gathering;
mod milestones;
mod start;
mod timeline;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use logvane_model::{JobState, Milestone, MilestoneKind, Notice, Owner, Result, Time, limits};
use logvane_parse::Blame;
use logvane_store::{OwnerScope, Store};

pub(crate) use self::exceptions::{Counted, Exceptions, LinesIn};
use self::{
    event::TraceAt,
    exceptions::Counting,
    failures::JobFailure,
    fold::{JobStory, Outage, fold},
    gathering::Gathered,
};
use crate::{
    Core,
    facts::Happening,
    instances::{Placement, Target},
};

/// Tasks that fail sooner than this after they began to run have not really come up.
const STEADY_MILLIS: i64 = 30_000;

#[derive(Default)]
pub struct Story {
    jobs: Vec<ToldJob>,
    pub exceptions: Exceptions,
    /// Reading the Flume table stopped at its limit.
    pub at_least: bool,
    pub notices: Vec<Notice>,
}

struct ToldJob {
    /// Missing for lines that do not say which of the instance's jobs they are about.
    id: Option<String>,
    story: JobStory,
    /// The id of the node or chain of each failure.
    places: Vec<Option<String>>,
    /// Each chain's first and last, by its name, as far as the logs tell.
    parallelisms: BTreeMap<String, (u32, u32)>,
    has_run: bool,
}

impl Core {
    pub(crate) fn story(&self, placement: &Placement) -> Result<Arc<Story>> {
        let entry = &placement.entry;
        self.stories
            .get_or(&entry.id, || Story::read(&self.store, placement, self.happenings(&entry.seen_jobs)?))
    }
}

impl Story {
    fn read(store: &Store, placement: &Placement, happenings: Vec<(String, Happening)>) -> Result<Self> {
        let (entry, mut story) = (&placement.entry, Self::default());
        let only_job = entry.jobs.first().filter(|_| entry.jobs.len() == 1);
        let (mut jobs, mut digests) = (BTreeMap::<Option<String>, Gathered>::new(), Vec::new());
        for (scope, (_, job)) in placement.scope(&[Target::Instance]).iter().zip(&entry.owners) {
            let read = store.events(scope, limits::FLUME_COUNT_ROWS)?;
            let gathered = jobs.entry(job.as_ref().or(only_job).cloned()).or_default();
            read.digest.iter().for_each(|digest| gathered.add_digest(digest));
            story.at_least |= read.at_least;
            story.notices.extend(read.notices);
            digests.extend(read.digest);
        }

        let mut adopted = Vec::new();
        for (job, gathered) in jobs.iter_mut().filter_map(|(job, gathered)| Some((job.as_ref()?, gathered))) {
            for process in std::mem::take(&mut gathered.job_managers) {
                let directory = store.directory(&Owner::Process(process.clone()))?;
                let digests = store.events(&OwnerScope::whole(&directory), 0)?.digest;
                let signatures = gathered.adopt(job, &store.owners_in(&process)?, &digests);
                adopted.push((process, signatures, digests));
            }
        }

        let mut history = HashMap::new();
        entry.seen_jobs.iter().for_each(|job| jobs.entry(Some(job.id.clone())).or_default().add_seen(job));
        for (job, happening) in happenings {
            jobs.entry(Some(job)).or_default().add_happening(happening, &mut history);
        }
        for (id, gathered) in jobs {
            let has_run = gathered.has_run;
            let (events, parallelisms) = gathered.finish();
            story.jobs.push(ToldJob { id, story: fold(events), places: Vec::new(), parallelisms, has_run });
        }

        let mut counting = Counting::default();
        digests.iter().for_each(|digest| counting.add_digest(digest));
        for (process, signatures, digests) in &adopted {
            let samples = digests.iter().flat_map(|digest| &digest.samples);
            for (signature, sample) in samples.filter(|(signature, _)| signatures.contains(signature)) {
                counting.add_sample(*signature, sample, LinesIn::Process(process.clone()));
            }
        }
        story.exceptions = counting.finish(&mut story.jobs, history, placement);
        Ok(story)
    }

    /// How often its tasks were started again.
    pub fn restart_count(&self) -> usize {
        self.outages().map(|(job, outage)| job.restarts_in(outage)).sum()
    }

    pub fn submitted(&self) -> Option<Time> {
        self.milestones().filter(|it| it.what == MilestoneKind::Submitted).map(|it| it.time).min()
    }

    /// When its tasks first all ran.
    pub fn first_ran(&self) -> Option<Time> {
        self.milestones().filter(|it| it.what == MilestoneKind::Running).map(|it| it.time).min()
    }

    pub fn has_run(&self) -> bool {
        self.first_ran().is_some() || self.jobs.iter().any(|job| job.has_run)
    }

    /// How the last of its jobs to end did.
    pub fn end(&self) -> Option<(Time, JobState)> {
        let end = |it: &Milestone| {
            if let MilestoneKind::Ended(state) = it.what { Some((it.time, state)) } else { None }
        };
        self.milestones().filter_map(end).max_by_key(|(time, _)| *time)
    }

    /// How often its tasks have stopped, if they never ran for long up to `now`.
    pub fn stops_without_a_steady_run(&self, now: Time) -> usize {
        let mut stops = 0;
        for job in &self.jobs {
            let first_run = job.story.milestones.iter().find(|it| it.what == MilestoneKind::Running);
            let mut running_since = first_run.map(|it| it.time);
            for outage in &job.story.outages {
                if running_since.is_some_and(|since| outage.time > since.plus_millis(STEADY_MILLIS)) {
                    return 0;
                }
                // With no word of a recovery, a long silence is taken for one.
                running_since = outage.recovered.or((!outage.ended_job).then_some(outage.last_stop));
                stops += outage.stops;
            }
            let has_recovered = job.story.outages.last().is_some_and(|outage| outage.recovered.is_some());
            if has_recovered && running_since.is_some_and(|since| now > since.plus_millis(STEADY_MILLIS)) {
                return 0;
            }
        }
        stops
    }

    /// The first cause of the latest outage, and whether only a log has it.
    pub fn latest_cause(&self, store: &Store) -> Result<Option<(Time, String, bool)>> {
        let causes = self.outages().filter_map(|(job, outage)| Some(&job.story.failures[outage.cause?]));
        let Some(cause) = causes.max_by_key(|cause| cause.time) else { return Ok(None) };
        let is_logged = matches!(cause.report.trace, TraceAt::Line(..));
        Ok(Some((cause.time, trace_of(store, cause)?, is_logged)))
    }

    fn outages(&self) -> impl Iterator<Item = (&ToldJob, &Outage)> {
        self.jobs.iter().flat_map(|job| job.story.outages.iter().map(move |outage| (job, outage)))
    }

    fn milestones(&self) -> impl Iterator<Item = &Milestone> {
        self.jobs.iter().flat_map(|job| &job.story.milestones)
    }
}

impl ToldJob {
    fn cause_of(&self, outage: &Outage) -> Option<&JobFailure> {
        outage.cause.map(|at| &self.story.failures[at])
    }

    /// A stop that ended the job is no restart, and neither is losing a JobManager that nobody replaced.
    fn restarts_in(&self, outage: &Outage) -> usize {
        let lost_job_manager =
            self.cause_of(outage).is_some_and(|cause| cause.report.blame == Blame::JobManager);
        let was_left = lost_job_manager && !outage.is_failover && outage.recovered.is_none();
        outage.stops - usize::from(outage.ended_job || was_left)
    }
}

/// Empty if its line has gone since.
fn trace_of(store: &Store, failure: &JobFailure) -> Result<String> {
    Ok(match &failure.report.trace {
        TraceAt::Here(trace) => trace.to_string(),
        TraceAt::Line(stream, id) => {
            store.record(*stream, *id)?.map(|record| record.message).unwrap_or_default()
        }
    })
}
