//! Every exception of an instance, each counted once.
//!
//! A failure is often logged by the job's code just before, and repeated by Flink just after.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::Arc,
};

use logvane_model::{Failure, Time};
use logvane_parse::{failure_in, follows_from_a_stop, signature_of};
use logvane_store::{Events, Sample, Series, StreamId, Thrower, Thrown};

use super::{ToldJob, failures::ECHO_MILLIS};
use crate::instances::Placement;

#[derive(Default)]
pub struct Exceptions {
    pub counted: Vec<Counted>,
    /// By signature.
    pub kinds: HashMap<u64, Kind>,
    /// Those that came after too many kinds.
    pub unlisted: u64,
}

pub struct Kind {
    /// The latest, preferring one that failed a task.
    pub failure: Failure,
    pub search: String,
    pub lines: LinesIn,
}

/// Where the lines with an exception are.
#[derive(Clone, PartialEq, Eq)]
pub enum LinesIn {
    Instance,
    /// They name no job.
    Process(String),
    /// Only Flink's history has it.
    Nowhere,
}

pub struct Counted {
    pub signature: u64,
    /// The id of a node or a chain.
    pub place: Option<String>,
    pub subtask: Option<u32>,
    pub is_failure: bool,
    pub times: Series,
}

/// By signature, place and subtask.
type FailureTimes = BTreeMap<(u64, Option<String>, Option<u32>), Vec<i64>>;

/// Gathers exceptions from several digests.
#[derive(Default)]
pub struct Counting<'a> {
    thrown: BTreeMap<Thrower, Thrown>,
    samples: HashMap<u64, (&'a Sample, LinesIn)>,
    unlisted: u64,
}

impl<'a> Counting<'a> {
    pub fn add_digest(&mut self, digest: &'a Events) {
        for (thrower, thrown) in &digest.thrown {
            let known = self.thrown.entry(*thrower).or_default();
            known.times.add(&thrown.times);
            known.last_times.extend(&thrown.last_times);
        }
        digest
            .samples
            .iter()
            .for_each(|(signature, sample)| self.add_sample(*signature, sample, LinesIn::Instance));
        self.unlisted += digest.ungrouped;
    }

    pub fn add_sample(&mut self, signature: u64, sample: &'a Sample, lines: LinesIn) {
        let (known, known_lines) = self.samples.entry(signature).or_insert((sample, lines.clone()));
        *known = sample.max(known);
        if lines == LinesIn::Instance {
            *known_lines = lines;
        }
    }

    /// Also gives each failure its place. `history` has the latest trace of each signature from REST.
    pub fn finish(
        mut self,
        jobs: &mut [ToldJob],
        history: HashMap<u64, (Time, Arc<str>)>,
        placement: &Placement,
    ) -> Exceptions {
        let spot_of = |stream: logvane_model::Stream| {
            (StreamId::of(&stream), placement.locate(&stream.owner, &stream.place).unwrap_or_default())
        };
        let spots: HashMap<_, _> = placement.streams().map(spot_of).collect();
        // A job's `where` stays set after its code has returned, so Flink's own line may have a wrong one.
        let place_of = |thrower: &Thrower| {
            let spot = spots.get(&thrower.stream)?;
            spot.node.clone().filter(|_| !thrower.is_flinks).or(spot.chain.clone())
        };

        let mut failed = FailureTimes::new();
        for job in jobs {
            for failure in &job.story.failures {
                let (signature, task) = (failure.report.signature, failure.report.task.as_ref());
                let chain = task.and_then(|task| placement.chain_named(job.id.as_deref(), &task.chain));
                let is_on_chain = |thrower: &Thrower| {
                    let own = spots.get(&thrower.stream).and_then(|spot| spot.chain.as_ref());
                    own.is_none() || chain.is_none() || own == chain.as_ref()
                };
                let subtask = task.map(|task| task.subtask);
                let own_line =
                    self.take_own_line(signature, subtask, failure.attempt(), failure.time, is_on_chain);
                // The job's own line knows the operator, where Flink's knows only the chain.
                let place = own_line.and_then(|thrower| place_of(&thrower)).or(chain);
                failed.entry((signature, place.clone(), subtask)).or_default().push(failure.time.millis());
                job.places.push(place);
            }
        }
        let kinds = self.kinds(history);
        self.drop_echoes(&failed, &kinds);

        let mut exceptions = Exceptions { unlisted: self.unlisted, kinds, counted: Vec::new() };
        let failures = failed.into_iter().map(|((signature, place, subtask), times)| Counted {
            signature,
            place,
            subtask,
            is_failure: true,
            times: Series::of(times),
        });
        let handled = self.thrown.into_iter().map(|(thrower, Thrown { times, .. })| {
            let Thrower { signature, subtask, .. } = thrower;
            Counted { signature, place: place_of(&thrower), subtask, is_failure: false, times }
        });
        for counted in failures.chain(handled).filter(|counted| counted.times.total() > 0) {
            match exceptions.kinds.contains_key(&counted.signature) {
                true => exceptions.counted.push(counted),
                false => exceptions.unlisted += counted.times.total(),
            }
        }
        exceptions
    }

    /// Takes out the exception that the job's own code logged just before a task failed with it.
    fn take_own_line(
        &mut self,
        signature: u64,
        subtask: Option<u32>,
        attempt: Option<u32>,
        failed: Time,
        is_on_chain: impl Fn(&Thrower) -> bool,
    ) -> Option<Thrower> {
        let (subtask, attempt, near) = (subtask?, attempt?, around(failed));
        let alike = self.thrown.range_mut(Thrower::first_with(signature)..);
        for (thrower, thrown) in alike.take_while(|(thrower, _)| thrower.signature == signature) {
            if thrower.is_flinks || thrower.subtask != Some(subtask) || !is_on_chain(thrower) {
                continue;
            }
            let Some(last) = thrown.last_times.get(&(attempt, failed.day())).map(|it| Time::from_millis(*it))
            else {
                continue;
            };
            // After a failover, a later line can have the same attempt.
            let exact_times = thrown
                .times
                .steps()
                .map(|(times, _)| times.start)
                .filter(|_| thrown.times.step_millis() == 1);
            let logged =
                exact_times.filter(|time| *time <= failed).chain([last]).rfind(|time| near.contains(time));
            if let Some(time) = logged {
                thrown.times.remove(time);
                return Some(*thrower);
            }
        }
        None
    }

    fn drop_echoes(&mut self, failed: &FailureTimes, kinds: &HashMap<u64, Kind>) {
        let mut by_signature = HashMap::<u64, Vec<i64>>::new();
        failed
            .iter()
            .for_each(|((signature, ..), times)| by_signature.entry(*signature).or_default().extend(times));
        let mut all = Vec::from_iter(failed.values().flatten().copied());
        by_signature.values_mut().chain([&mut all]).for_each(|times| times.sort_unstable());
        for (thrower, thrown) in self.thrown.iter_mut().filter(|(thrower, _)| thrower.is_flinks) {
            let follows_any =
                kinds.get(&thrower.signature).is_some_and(|kind| follows_from_a_stop(&kind.failure));
            let Some(failed) = follows_any.then_some(&all).or(by_signature.get(&thrower.signature)) else {
                continue;
            };
            thrown.times.retain(|times| {
                let next = failed.partition_point(|time| *time < times.start.millis() - ECHO_MILLIS);
                failed.get(next).is_none_or(|time| *time > times.end.millis() + ECHO_MILLIS)
            });
        }
    }

    fn kinds(&self, history: HashMap<u64, (Time, Arc<str>)>) -> HashMap<u64, Kind> {
        let kind = |trace: &str, lines| {
            let failure = failure_in(trace);
            Kind { search: signature_of(&failure).search, failure, lines }
        };
        let mut kinds = HashMap::new();
        for (signature, (sample, lines)) in &self.samples {
            let is_later = |(time, _): &&(Time, _)| !sample.is_failure || time.millis() > sample.time;
            let trace =
                history.get(signature).filter(is_later).map_or(sample.trace.as_str(), |(_, trace)| trace);
            kinds.insert(*signature, kind(trace, lines.clone()));
        }
        for (signature, (_, trace)) in &history {
            kinds.entry(*signature).or_insert_with(|| kind(trace, LinesIn::Nowhere));
        }
        kinds
    }
}

fn around(time: Time) -> Range<Time> {
    time.plus_millis(-ECHO_MILLIS)..time.plus_millis(ECHO_MILLIS)
}
