//! Two instances side by side: for each node, the patterns and problems that are new, gone, or much
//! more or less frequent.

mod baseline;
mod logged_setup;
mod setup;
mod trend;
mod units;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::Arc,
};

use logvane_model::{
    Change, Compared, Comparison, Error, Level, LogFilter, NodeChanges, Notice, Result, Time, Trend, query,
};
use logvane_parse::wording;
use logvane_store::{StreamId, Usage, Wordings};

use self::{
    trend::trend,
    units::{Unit, Units},
};
use crate::{
    Caller, Core, Right, Service,
    instances::{Placement, Target},
    logs::{Selection, patterns_of},
    story::{LinesIn, Story},
};

const LISTED_CHANGES: usize = 50;

/// What one instance has said.
struct Side {
    placement: Arc<Placement>,
    span: Range<Time>,
    wordings: Wordings,
    lines: HashMap<StreamId, u64>,
    story: Arc<Story>,
}

/// What is counted in both instances.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    /// By its signature.
    Problem(u64),
    Pattern(Option<Level>, String),
}

#[derive(Default)]
struct Said {
    lines: [u64; 2],
    topics: BTreeMap<Topic, [Usage; 2]>,
}

/// What each part of the graph says with one wording, in each instance.
type Uses = BTreeMap<Unit, [Usage; 2]>;

impl Service {
    /// How `instance` differs from `other` or, if that is empty, from the likeliest instance of its pipeline.
    pub async fn compare(&self, caller: &Caller, instance: &str, other: &str) -> Result<Comparison> {
        caller.require(Right::Read)?;
        let all_of = |id: &str| LogFilter { instance: Some(id.into()), ..LogFilter::default() };
        let (instance, other) = (instance.to_owned(), other.to_owned());
        self.reading(all_of(&instance), true, move |core, selection| {
            let other = if other.is_empty() { core.likeliest_other(&instance)? } else { other };
            let mut other = Selection::new(core, &all_of(&other))?;
            other.cancel = selection.cancel.clone();
            let sides = [&Side::read(core, selection)?, &Side::read(core, &other)?];
            let setup = core.setup_changes(sides.map(|side| &*side.placement.entry))?;
            Ok(Comparison { setup, ..core.compare(sides) })
        })
        .await
    }
}

impl Side {
    fn read(core: &Arc<Core>, selection: &Selection) -> Result<Self> {
        let placement = selection.placement().ok_or(Error::invalid("give the ids of two instances"))?;
        let (wordings, span) = core.wordings(selection)?;
        let mut lines = HashMap::new();
        for (((stream, _), _), usage) in &wordings.usages {
            *lines.entry(*stream).or_default() += usage.levels.total();
        }
        Ok(Self { story: core.story(&placement)?, placement, span, wordings, lines })
    }

    fn notices(&self) -> impl Iterator<Item = Notice> {
        let instance = self.placement.entry.id.clone();
        let is_silent = self.wordings.usages.is_empty();
        self.wordings
            .notices
            .iter()
            .cloned()
            .chain(is_silent.then_some(Notice::NothingToCompare { instance }))
    }

    /// The lines that selecting a node or a chain gives or, with no id, the whole instance.
    fn lines_at(&self, id: Option<&str>) -> u64 {
        let placement = &self.placement;
        let targets = id.map_or(vec![Target::Instance], |id| placement.targets(id));
        let selected = placement
            .streams()
            .filter(|it| targets.iter().any(|target| placement.includes(target, &it.owner, &it.place)));
        selected.filter_map(|stream| self.lines.get(&StreamId::of(&stream))).sum()
    }

    fn span_ms(&self) -> i64 {
        self.span.end.millis() - self.span.start.millis()
    }
}

impl Core {
    fn compare(&self, sides: [&Side; 2]) -> Comparison {
        let units = Units::of(sides.map(|side| &*side.placement));
        let mut uses = HashMap::<_, Uses>::new();
        let mut all: BTreeMap<Unit, Said> = BTreeMap::new();
        for (number, side) in sides.into_iter().enumerate() {
            let placement = &side.placement;
            let unit_of = |stream: logvane_model::Stream| {
                let spot = placement.locate(&stream.owner, &stream.place).unwrap_or_default();
                (StreamId::of(&stream), units.at(number, &spot))
            };
            let unit_of: HashMap<_, _> = placement.streams().map(unit_of).collect();
            for (((stream, level), wording), usage) in &side.wordings.usages {
                let unit = unit_of.get(stream).cloned().unwrap_or(Unit::Unplaced);
                all.entry(unit.clone()).or_default().lines[number] += usage.levels.total();
                uses.entry((*level, &**wording)).or_default().entry(unit).or_default()[number] += *usage;
            }
            for counted in &side.story.exceptions.counted {
                let spot = counted.place.as_ref().map(|place| placement.spot_of(place)).unwrap_or_default();
                let topics = &mut all.entry(units.at(number, &spot)).or_default().topics;
                let usage = &mut topics.entry(Topic::Problem(counted.signature)).or_default()[number];
                counted.times.draw(&side.span, &mut usage.sparkline);
                let level = if counted.is_failure { Level::Fatal } else { Level::Error };
                *usage.levels.of_mut(Some(level)) += counted.times.total();
            }
        }
        for family in patterns_of(sides.map(|side| &side.wordings)) {
            let mut by_unit = BTreeMap::<_, Vec<_>>::new();
            for wording in family.wordings {
                for (unit, usages) in &uses[&(family.level, wording)] {
                    by_unit.entry(unit).or_default().push((wording, usages));
                }
            }
            for (unit, wordings) in by_unit {
                all.entry(unit.clone()).or_default().add_pattern(family.level, &family.text, &wordings);
            }
        }

        let mut nodes: Vec<_> =
            all.into_iter().map(|(unit, said)| changes_of(unit, said, &units, sides)).collect();
        nodes.sort_by_key(|node| (node.changes.is_empty(), node.changes.first().map(gravity)));
        let is_partial = |side: &&Side| {
            side.wordings.at_least
                || side.wordings.ungrouped > 0
                || side.story.at_least
                || side.story.exceptions.unlisted > 0
        };
        Comparison {
            instances: sides.map(|side| Compared {
                instance: self.describe(&side.placement.entry),
                span_ms: side.span_ms(),
            }),
            setup: Default::default(),
            nodes,
            at_least: sides.iter().any(is_partial),
            notices: sides.iter().flat_map(|side| side.notices()).collect(),
        }
    }
}

impl Said {
    /// Also adds a narrower pattern for each word in it that has changed.
    fn add_pattern(&mut self, level: Option<Level>, pattern: &str, wordings: &[(&str, &[Usage; 2])]) {
        let lines: Vec<_> =
            wordings.iter().map(|(text, usages)| (*text, usages.map(|usage| usage.levels.total()))).collect();
        let whole = wording::Group { pattern: pattern.into(), members: Vec::from_iter(0..wordings.len()) };
        for group in wording::changed_words(pattern, &lines).into_iter().chain([whole]) {
            let mut sums = [Usage::default(); 2];
            for (_, [ours, theirs]) in group.members.iter().map(|member| wordings[*member]) {
                sums[0] += *ours;
                sums[1] += *theirs;
            }
            self.topics.insert(Topic::Pattern(level, group.pattern), sums);
        }
    }
}

fn changes_of(unit: Unit, said: Said, units: &Units, sides: [&Side; 2]) -> NodeChanges {
    let change = |(topic, usages): (Topic, [Usage; 2])| {
        let trend = trend(&usages, sides.map(Side::span_ms))?;
        let (text, search) = match &topic {
            Topic::Pattern(level, text) => (text.clone(), Some(query::pattern_search(text, *level))),
            Topic::Problem(signature) => {
                let kind = sides.iter().find_map(|side| side.story.exceptions.kinds.get(signature))?;
                (
                    kind.failure.headline.clone(),
                    (kind.lines == LinesIn::Instance).then(|| kind.search.clone()),
                )
            }
        };
        let level = usages.iter().filter_map(|usage| usage.levels.gravest()).max();
        let (is_problem, counts) =
            (matches!(topic, Topic::Problem(_)), usages.map(|usage| usage.levels.total()));
        Some(Change { trend, is_problem, text, level, counts, search })
    };
    let mut changes: Vec<_> = said.topics.into_iter().filter_map(change).collect();
    changes.sort_by_key(gravity);
    let unlisted = changes.drain(changes.len().min(LISTED_CHANGES)..).len();
    let ids = units.ids(&unit);
    let has_parts = [0, 1].map(|side| match unit {
        Unit::Chain(_) | Unit::Unplaced => sides[side].lines_at(ids[side].as_deref()) > said.lines[side],
        Unit::Node(_) | Unit::Build => false,
    });
    let name = match unit {
        Unit::Node((name, _)) | Unit::Chain((name, _)) => Some(name),
        Unit::Build | Unit::Unplaced => None,
    };
    NodeChanges { name, ids, lines: said.lines, has_parts, changes, unlisted }
}

/// The gravest sorts first: what has grown, then problems, then by level, then what is new, then the
/// larger difference.
fn gravity(change: &Change) -> impl Ord + use<> {
    let (level, [ours, theirs]) = (change.level.unwrap_or(Level::Info), change.counts);
    (
        change.trend >= Trend::Gone,
        !change.is_problem,
        Reverse(level),
        change.trend,
        Reverse(ours.abs_diff(theirs)),
    )
}
