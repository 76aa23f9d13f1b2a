//! An instance's exceptions, grouped by cause.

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

use crate::{
    Caller, Core, Right, Service,
    instances::{Entry, Placement, Target, is_running},
    logs::may_have_outliers,
    story::{Counted, LinesIn, Story},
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
            let told = entries.iter().map(|entry| {
                let placement = Placement::load(&self.store, Arc::clone(entry))?;
                Ok((self.story(&placement)?, placement))
            });
            told.collect::<Result<Vec<(Arc<Story>, Placement)>>>()
        };
        let all = load(shown)?;
        let mut list = ProblemList {
            at_least: all.iter().any(|(story, _)| story.at_least),
            unlisted: all.iter().map(|(story, _)| story.exceptions.unlisted).sum(),
            notices: all.iter().flat_map(|(story, _)| story.notices.clone()).collect(),
            ..ProblemList::default()
        };
        let times =
            all.iter().flat_map(|(story, _)| &story.exceptions.counted).filter_map(|it| it.times.times());
        let Some(times) = times.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
            return Ok(list);
        };
        let any_runs = shown.iter().any(|entry| is_running(&self.describe(entry)));
        let from = shown.iter().filter_map(|entry| entry.started).fold(times.start, Time::min);
        let placements = all.iter().map(|(_, placement)| placement);
        let (Range { start, end }, outliers) = self.without_outliers(placements, from..times.end)?;
        (list.from, list.to) = (start, if any_runs { Time::now().max(end) } else { end });
        list.notices.extend(outliers);

        let before = load(earlier)?;
        let mut groups: BTreeMap<u64, Group> = BTreeMap::new();
        for (position, (story, placement)) in all.iter().enumerate() {
            for counted in &story.exceptions.counted {
                let was_absent = |(story, _): &(Arc<Story>, _)| {
                    let is_whole = !story.at_least && story.exceptions.unlisted == 0;
                    is_whole && !story.exceptions.kinds.contains_key(&counted.signature)
                };
                let group = groups.entry(counted.signature).or_insert_with(|| {
                    let is_new = position == 0 && !before.is_empty() && before.iter().all(was_absent);
                    Group::new(story, &placement.entry, counted.signature, is_new)
                });
                group.add(placement, counted, &(list.from..list.to));
            }
        }
        list.problems = groups.into_values().map(Group::finish).collect();
        list.problems
            .sort_by_key(|problem| (problem.failures == 0, Reverse(problem.count), Reverse(problem.last)));
        Ok(list)
    }

    /// Narrows times to those of the instances' lines, if some of those are dated far from the rest.
    fn without_outliers<'a>(
        &self,
        shown: impl Iterator<Item = &'a Placement>,
        times: Range<Time>,
    ) -> Result<(Range<Time>, Vec<Notice>)> {
        if !may_have_outliers(&times) {
            return Ok((times, Vec::new()));
        }
        let scope = shown.flat_map(|placement| placement.scope(&[Target::Instance])).collect();
        let scale = self.scale(&Search::of(scope))?;
        Ok((if scale.notices.is_empty() { times } else { scale.times }, scale.notices))
    }
}

pub(crate) fn problem_id(signature: u64) -> String {
    format!("{signature:016x}")
}

struct Group {
    problem: Problem,
    subtasks: BTreeSet<u32>,
}

impl Group {
    fn new(story: &Story, entry: &Entry, signature: u64, is_new: bool) -> Self {
        let kind = &story.exceptions.kinds[&signature];
        let search = LogFilter { q: Some(kind.search.clone()), ..LogFilter::default() };
        let problem = Problem {
            id: problem_id(signature),
            failure: kind.failure.clone(),
            first: Time::MAX,
            sparkline: vec![0; SPARKLINE_STEPS],
            is_new,
            lines: match &kind.lines {
                LinesIn::Instance => Some(LogFilter { instance: Some(entry.id.clone()), ..search }),
                LinesIn::Process(process) => Some(LogFilter { process: Some(process.clone()), ..search }),
                LinesIn::Nowhere => None,
            },
            ..Problem::default()
        };
        Self { problem, subtasks: BTreeSet::new() }
    }

    fn add(&mut self, placement: &Placement, counted: &Counted, span: &Range<Time>) {
        let (problem, count) = (&mut self.problem, counted.times.total());
        problem.count += count;
        problem.failures += if counted.is_failure { count } else { 0 };
        if let Some(times) = counted.times.times() {
            (problem.first, problem.last) =
                (problem.first.min(times.start), problem.last.max(times.end.plus_millis(-1)));
        }
        counted.times.draw(span, &mut problem.sparkline);
        if problem.instances.last() != Some(&placement.entry.id) {
            problem.instances.push(placement.entry.id.clone());
        }
        self.subtasks.extend(counted.subtask);
        let Some(id) = &counted.place else { return };
        let name = placement.name_of(id).unwrap_or(id.clone());
        // Instances have different ids for one place, such as a node in one and its chain in another.
        let has_several = problem.instances.len() > 1;
        match problem.places.iter_mut().find(|known| known.name == name && (has_several || known.id == *id)) {
            Some(known) => known.count += count,
            None => problem.places.push(ProblemPlace { id: id.clone(), name, count }),
        }
    }

    fn finish(mut self) -> Problem {
        self.problem.places.sort_by_key(|place| Reverse(place.count));
        Problem { subtasks: self.subtasks.into_iter().collect(), ..self.problem }
    }
}
