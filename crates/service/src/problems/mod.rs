//! An instance's exceptions grouped by cause, and its restarts.

mod occurrences;
mod signature;
mod timeline;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use logvane_model::{
    Error, LogFilter, Notice, Problem, ProblemFilter, ProblemList, ProblemPlace, Reason, Result,
    SPARKLINE_STEPS, Time,
};
use logvane_store::Search;

pub(crate) use occurrences::Occurrences;

use crate::{
    Caller, Core, Right, Service,
    instances::{Entry, Placement, Target},
    logs::may_have_outliers,
};

const PIPELINE_INSTANCES: usize = 20;
/// Earlier instances that a problem must be absent from to be new.
const EARLIER_INSTANCES: usize = 3;

impl Service {
    pub async fn problems(&self, caller: &Caller, filter: ProblemFilter) -> Result<ProblemList> {
        caller.require(Right::Read)?;
        self.blocking(move |core| {
            let (index, only) = match (&filter.instance, &filter.pipeline) {
                (Some(id), None) => core.find_instance(id).map(|(index, entry)| (index, Some(entry)))?,
                (None, Some(_)) => (core.index()?, None),
                _ => return Err(Error::invalid("give either `instance` or `pipeline`")),
            };
            let pipeline = only.as_ref().map_or(&filter.pipeline, |entry| &entry.pipeline);
            let mut family: Vec<_> =
                index.entries().filter(|entry| pipeline.is_some() && entry.pipeline == *pipeline).collect();
            family.sort_by_key(|entry| Reverse(entry.started));
            let shown = only
                .as_ref()
                .map_or(family.iter().copied().take(PIPELINE_INSTANCES).collect(), |entry| vec![entry]);
            let Some(newest) = shown.first() else {
                let error = Error::not_found("no pipeline has that name; `logvane instances` lists them");
                return Err(error
                    .because(Reason::NoSuchPipeline)
                    .about(pipeline.as_deref().unwrap_or_default()));
            };
            // A deploy that never had a job had no chance to show a problem.
            let earlier = family
                .iter()
                .copied()
                .filter(|entry| entry.started < newest.started && !entry.jobs.is_empty());
            core.problem_list(&shown, &Vec::from_iter(earlier.take(EARLIER_INSTANCES)))
        })
        .await
    }
}

impl Core {
    fn problem_list(self: &Arc<Self>, shown: &[&Arc<Entry>], earlier: &[&Arc<Entry>]) -> Result<ProblemList> {
        let load = |entries: &[&Arc<Entry>]| {
            entries.iter().map(|entry| self.occurrences_of(entry)).collect::<Result<Vec<_>>>()
        };
        let all = load(shown)?;
        let times = || all.iter().flat_map(|of| &of.list).map(|occurrence| occurrence.time);
        let Some((first, last)) = times().min().zip(times().max()) else { return Ok(ProblemList::default()) };
        let is_running = shown.iter().any(|entry| {
            let instance = self.describe(entry);
            !instance.stale && instance.state.is_some_and(|state| !state.is_final())
        });
        let from = shown.iter().filter_map(|entry| entry.started).fold(first, Time::min);
        let (Range { start: from, end }, notices) =
            self.without_outliers(shown, from..last.plus_millis(1))?;
        let to = if is_running { Time::now().max(end) } else { end };

        let before = load(earlier)?;
        let mut groups: BTreeMap<&str, Group> = BTreeMap::new();
        for (position, (entry, of)) in shown.iter().zip(&all).enumerate() {
            for occurrence in &of.list {
                let group = groups.entry(&occurrence.signature).or_insert_with(|| {
                    let kind = &of.kinds[&*occurrence.signature];
                    let lines = LogFilter {
                        q: Some(kind.search.clone()),
                        instance: Some(entry.id.clone()),
                        ..LogFilter::default()
                    };
                    let was_absent = |of: &Arc<Occurrences>| {
                        !of.at_least && !of.kinds.contains_key(&*occurrence.signature)
                    };
                    Group::new(Problem {
                        id: occurrence.signature.to_string(),
                        failure: kind.failure.clone(),
                        first: occurrence.time,
                        sparkline: vec![0; SPARKLINE_STEPS],
                        is_new: position == 0 && !before.is_empty() && before.iter().all(was_absent),
                        lines: kind.is_logged.then_some(lines),
                        ..Problem::default()
                    })
                });
                let step = (occurrence.time.millis() - from.millis()) * SPARKLINE_STEPS as i64
                    / (to.millis() - from.millis());
                group.add(&entry.id, occurrence, step.clamp(0, SPARKLINE_STEPS as i64 - 1) as usize);
            }
        }
        let mut problems: Vec<_> = groups.into_values().map(Group::finish).collect();
        problems
            .sort_by_key(|problem| (problem.failures == 0, Reverse(problem.count), Reverse(problem.last)));
        Ok(ProblemList { problems, from, to, at_least: all.iter().any(|of| of.at_least), notices })
    }

    /// Narrows times to those of the instances' lines, if some of those are dated far from the rest.
    fn without_outliers(
        self: &Arc<Self>,
        shown: &[&Arc<Entry>],
        times: Range<Time>,
    ) -> Result<(Range<Time>, Vec<Notice>)> {
        if !may_have_outliers(&times) {
            return Ok((times, Vec::new()));
        }
        let mut scope = Vec::new();
        for entry in shown {
            scope.extend(Placement::load(&self.store, Arc::clone(entry))?.scope(&[Target::Instance]));
        }
        let scale = self.scale(&Search::of(scope))?;
        Ok((if scale.notices.is_empty() { times } else { scale.times }, scale.notices))
    }
}

struct Group {
    problem: Problem,
    places: BTreeMap<Arc<(String, String)>, u64>,
    subtasks: BTreeSet<u32>,
}

impl Group {
    fn new(problem: Problem) -> Self {
        Self { problem, places: BTreeMap::new(), subtasks: BTreeSet::new() }
    }

    fn add(&mut self, instance: &String, occurrence: &occurrences::Occurrence, step: usize) {
        let problem = &mut self.problem;
        problem.count += 1;
        problem.failures += u64::from(occurrence.fall.is_some());
        (problem.first, problem.last) =
            (problem.first.min(occurrence.time), problem.last.max(occurrence.time));
        problem.sparkline[step] += 1;
        if problem.instances.last() != Some(instance) {
            problem.instances.push(instance.clone());
        }
        self.subtasks.extend(occurrence.subtask);
        if let Some(place) = &occurrence.place {
            // Instances have different ids for one place, such as a node in one and its chain in another.
            let namesake = self.places.keys().find(|known| problem.instances.len() > 1 && known.1 == place.1);
            *self.places.entry(namesake.unwrap_or(place).clone()).or_default() += 1;
        }
    }

    fn finish(self) -> Problem {
        let place = |(place, count): (Arc<(String, String)>, u64)| ProblemPlace {
            id: place.0.clone(),
            name: place.1.clone(),
            count,
        };
        let mut places: Vec<_> = self.places.into_iter().map(place).collect();
        places.sort_by_key(|place| Reverse(place.count));
        Problem { places, subtasks: self.subtasks.into_iter().collect(), ..self.problem }
    }
}
