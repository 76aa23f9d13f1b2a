//! Cuts the life of one job id on one cluster into deployments.
//!
//! Each time a JobManager takes the job up is a start. A submission begins a deployment; a recovery goes on with one.

mod runs;
mod starts;

use std::ops::Range;

use logvane_model::{JobState, Time};
use logvane_store::{Boundary, BoundaryKind};

pub use self::starts::{Start, differ_by_zone, follows};
use crate::facts::{Opening, SeenJob};

/// How long a job can take from `main()` to the dispatcher, with its jars to upload.
const OFFER_MILLIS: i64 = 120_000;
/// How far apart the clocks of a server and a JobManager are allowed to be.
const SKEW_MILLIS: i64 = 60_000;

/// What is known of a job id on a cluster.
#[derive(Default)]
pub struct History {
    pub boundaries: Vec<Boundary>,
    /// When a `main()` that names no run handed the job to Flink.
    pub offers: Vec<Time>,
    pub sightings: Vec<SeenJob>,
    /// The runs that have the job, each with when it was first heard of.
    pub runs: Vec<(String, Option<Time>)>,
    /// When each of its execution graphs first logged.
    pub graph_times: Vec<Time>,
}

#[derive(Default)]
pub struct Deployment {
    /// Its lines begin here, and last until those of the next.
    pub from: Time,
    /// Empty where neither Flink nor the logs have shown it start.
    pub starts: Vec<Start>,
    /// The last word of its log, if no JobManager took it up after that.
    pub end: Option<(JobState, Time)>,
    pub run: Option<String>,
    /// What the jar called it after each failover.
    pub recovery_runs: Vec<String>,
    forgotten: Option<Forgotten>,
}

#[derive(Clone, Copy)]
struct Forgotten {
    time: Time,
    had_job_id: bool,
}

impl Deployment {
    pub fn started(&self) -> Option<Time> {
        self.starts.first().map(|start| start.time)
    }

    /// One that was forgotten only holds its place, until more is heard of it.
    pub fn is_listed(&self) -> bool {
        self.forgotten.is_none() || !self.starts.is_empty() || self.end.is_some()
    }

    /// Whether Flink is known to have taken it, which ends the one before it.
    pub fn was_started(&self) -> bool {
        !self.starts.is_empty() || self.forgotten.is_some()
    }

    /// Whether it has been known by the job id alone, which it then keeps.
    pub fn claims_job_id(&self) -> bool {
        let first_seen = self.starts.first().and_then(|start| start.seen.as_ref());
        self.forgotten.is_some_and(|it| it.had_job_id)
            || first_seen.is_some_and(|seen| seen.id_time.is_none())
    }

    fn is_continued_by(&self, start: &Start) -> bool {
        // One cluster cannot run a job id twice at once, so a log that says so has its times wrong.
        let ran_on = |seen: &SeenJob| seen.ended.unwrap_or(seen.seen) > start.time.plus_millis(SKEW_MILLIS);
        let last_seen = self.starts.last().and_then(|last| last.seen.as_ref());
        start.opening != Opening::Submitted
            || (start.seen.is_none() && last_seen.is_some_and(ran_on))
            || (self.starts.is_empty() && self.forgotten.is_some_and(|it| it.time == start.time))
    }
}

impl History {
    /// Oldest first, and never none.
    pub fn deployments(&mut self) -> Vec<Deployment> {
        self.boundaries.sort_by_key(|boundary| boundary.time);
        let mut deployments = self.cut_at_submissions();
        self.begin_at_offers(&mut deployments);
        deployments[0].from = Time::MIN;
        self.place_runs(&mut deployments);
        for (state, time) in self.ends() {
            let at = holder_of(&deployments, time);
            let deployment = &mut deployments[at];
            let is_last_word = deployment.starts.last().is_none_or(|start| start.time <= time);
            if is_last_word && deployment.end.is_none_or(|(known, _)| !known.is_final()) {
                deployment.end = Some((state, time));
            }
        }
        deployments
    }

    fn cut_at_submissions(&self) -> Vec<Deployment> {
        let starts = self.starts();
        let mut marks = Vec::new();
        for Boundary { time, kind, .. } in &self.boundaries {
            if let BoundaryKind::Forgotten { had_job_id } = *kind {
                marks.push(Forgotten { time: *time, had_job_id });
            }
        }
        let placeholder =
            |it: Forgotten| Deployment { from: it.time, forgotten: Some(it), ..Deployment::default() };

        let mut deployments = Vec::new();
        let first = starts.first().filter(|first| marks.first().is_none_or(|mark| mark.time > first.time));
        if first.is_some_and(|first| self.ran_before(first)) || (starts.is_empty() && marks.is_empty()) {
            deployments.push(Deployment::default());
        }
        let mut marks = marks.into_iter().peekable();
        for start in starts {
            while let Some(mark) = marks.next_if(|mark| mark.time <= start.time) {
                deployments.push(placeholder(mark));
            }
            match deployments.last_mut().filter(|last| last.is_continued_by(&start)) {
                Some(last) => last.starts.push(start),
                None => deployments.push(Deployment {
                    from: start.time,
                    starts: vec![start],
                    ..Deployment::default()
                }),
            }
        }
        deployments.extend(marks.map(placeholder));
        deployments
    }

    /// Whether the logs have a deployment whose own start they lack. Early lines alone may just be misdated.
    fn ran_before(&self, first: &Start) -> bool {
        let is_earlier = |time: &Time| time.plus_millis(SKEW_MILLIS) < first.time;
        let has_graphs_on_both_sides = self.graph_times.iter().any(is_earlier)
            && self.graph_times.iter().any(|time| *time >= first.time);
        self.ends().any(|(_, time)| time < first.time) || (first.is_logged && has_graphs_on_both_sides)
    }

    /// A job's first lines come from `main()`, a moment before the dispatcher takes it.
    fn begin_at_offers(&self, deployments: &mut [Deployment]) {
        let by_runs = self.boundaries.iter().filter(|it| matches!(it.kind, BoundaryKind::Offered { .. }));
        let mut offers = Vec::from_iter(self.offers.iter().copied().chain(by_runs.map(|it| it.time)));
        offers.sort_unstable();
        for at in 1..deployments.len() {
            let (before, from) = (&deployments[at - 1], deployments[at].from);
            let Some(&offer) = offers[..offers.partition_point(|time| *time <= from)].last() else {
                continue;
            };
            // A client says that it has submitted a job just after that job's start.
            let began_before = before.starts.last().map_or(before.from, |start| start.time);
            let is_nearer = from.millis() - offer.millis() < offer.millis() - began_before.millis();
            if is_nearer && from <= offer.plus_millis(OFFER_MILLIS) && !self.has_end_in(offer..from) {
                deployments[at].from = offer;
            }
        }
    }

    fn ends(&self) -> impl Iterator<Item = (JobState, Time)> {
        self.boundaries.iter().filter_map(|boundary| match boundary.kind {
            BoundaryKind::Ended(state) => Some((state, boundary.time)),
            _ => None,
        })
    }

    fn has_end_in(&self, times: Range<Time>) -> bool {
        let from = self.boundaries.partition_point(|boundary| boundary.time < times.start);
        let mut within = self.boundaries[from..].iter().take_while(|boundary| boundary.time < times.end);
        within.any(|boundary| matches!(boundary.kind, BoundaryKind::Ended(_)))
    }
}

/// The index of the deployment whose span holds this time.
pub fn holder_of(deployments: &[Deployment], time: Time) -> usize {
    deployments.partition_point(|deployment| deployment.from <= time).saturating_sub(1)
}
