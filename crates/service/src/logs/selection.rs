//! What a [`LogFilter`] means: which streams, which times and which matcher.

use std::{
    collections::{HashMap, hash_map},
    ops::Range,
    sync::Arc,
};

use jiff::tz::TimeZone;
use logvane_model::{
    Count, Error, Level, LogFilter, LogPage, Notice, Order, Owner, Place, Record, RecordId, Result, Stream,
    Time, limits,
    query::{self, Comparison, Expr, NumberField, Pattern, TextField},
};
use logvane_store::{Cancel, Found, Hit, Matcher, OwnerScope, Search};

use crate::{
    Core,
    instances::{Entry, Index, Placement, Target},
};

/// An instance, and what is selected in it.
type Selected = (Arc<Placement>, Vec<Target>);

pub struct Selection {
    core: Arc<Core>,
    filter: LogFilter,
    matcher: Arc<Matcher>,
    times: Range<Time>,
    /// Ends its searches early.
    pub cancel: Cancel,
    index: Arc<Index>,
    /// What is selected in which instances. `None` is everything, also lines of no instance.
    targets: Option<Vec<Selected>>,
    /// By instance, for the records that were found.
    placements: HashMap<String, Arc<Placement>>,
}

impl Selection {
    pub fn new(core: &Arc<Core>, filter: &LogFilter) -> Result<Self> {
        let filter = without_blanks(filter.clone());
        let mut selection = Self {
            core: core.clone(),
            matcher: Arc::new(matcher(&filter)?),
            times: times(&filter)?,
            cancel: Cancel::default(),
            filter,
            index: Arc::default(),
            targets: None,
            placements: HashMap::new(),
        };
        selection.resolve()?;
        Ok(selection)
    }

    /// Looks up instances and nodes, again if called again: they grow as lines arrive.
    pub fn resolve(&mut self) -> Result<()> {
        let (core, node) = (&self.core, self.filter.node.as_deref());
        let load = |entry| Placement::load(&core.store, entry).map(Arc::new);
        if let Some(id) = &self.filter.instance {
            let (index, entry) = core.find_instance(id)?;
            let placement = load(entry)?;
            let target = node.map_or(Ok(Target::Instance), |node| placement.target(node))?;
            (self.index, self.targets) = (index, Some(vec![(placement, vec![target])]));
        } else {
            self.index = core.index()?;
            self.targets = node.map(|node| targets_everywhere(&self.index, node, load)).transpose()?;
        }
        let placements = self.targets.iter().flatten().map(|(placement, _)| placement);
        self.placements =
            placements.map(|placement| (placement.entry.id.clone(), placement.clone())).collect();
        Ok(())
    }

    pub fn search(&self) -> Result<Search> {
        let store = &self.core.store;
        let scope = match (&self.targets, &self.filter.process) {
            (Some(selected), _) => {
                selected.iter().flat_map(|(placement, targets)| placement.scope(targets)).collect()
            }
            (None, Some(process)) => {
                let whole = |owner| store.directory(&owner).map(|directory| OwnerScope::whole(&directory));
                store.owners_in(process)?.into_iter().map(whole).collect::<Result<_, _>>()?
            }
            (None, None) => store.everything()?,
        };
        Ok(self.search_in(scope))
    }

    pub fn search_in(&self, scope: Vec<OwnerScope>) -> Search {
        Search {
            matcher: self.matcher.clone(),
            times: self.times.clone(),
            cancel: self.cancel.clone(),
            ..Search::of(scope)
        }
    }

    pub fn includes(&self, Stream { owner, place }: &Stream) -> bool {
        self.targets.is_none()
            || self.each_target().any(|(placement, target)| placement.includes(target, owner, place))
    }

    fn each_target(&self) -> impl Iterator<Item = (&Placement, &Target)> {
        let selected = self.targets.iter().flatten();
        selected.flat_map(|(placement, targets)| targets.iter().map(move |target| (&**placement, target)))
    }

    /// Adds what the reader must know about the selection itself.
    pub fn notices(&self, mut notices: Vec<Notice>) -> Vec<Notice> {
        for notice in self.each_target().flat_map(|(placement, target)| placement.notices(target)) {
            if !notices.contains(&notice) {
                notices.push(notice);
            }
        }
        notices
    }

    pub fn read_page(&mut self, order: Order, cursor: Option<RecordId>, limit: usize) -> Result<LogPage> {
        let found = self.core.store.page(&self.search()?, order, cursor, limit)?;
        self.page(found)
    }

    pub fn count(&self) -> Result<Count> {
        let tally = self.core.store.tally(&self.search()?, None, limits::FLUME_COUNT_ROWS)?;
        Ok(Count {
            count: tally.total().total(),
            at_least: tally.at_least,
            notices: self.notices(tally.notices),
        })
    }

    pub fn page(&mut self, Found { hits, more, notices }: Found) -> Result<LogPage> {
        let next = hits.last().filter(|_| more).map(|hit| hit.record.id);
        Ok(LogPage { records: self.records(hits)?, next, notices: self.notices(notices) })
    }

    /// Gives each record its instance, chain and node.
    pub fn records(&mut self, hits: Vec<Hit>) -> Result<Vec<Record>> {
        let labelled = hits.into_iter().map(|Hit { stream, mut record }| {
            // What the line itself says stands until the index knows more.
            match (&stream.owner, &stream.place) {
                (Owner::Run(run), Place::Node(node)) => {
                    (record.instance, record.node) = (Some(run.clone()), Some(node.clone()));
                }
                (_, Place::Task(name)) => record.chain = Some(name.clone()),
                _ => {}
            }
            if let Some(entry) = self.index.owning(&stream.owner) {
                let placement = match self.placements.entry(entry.id.clone()) {
                    hash_map::Entry::Occupied(known) => known.into_mut(),
                    hash_map::Entry::Vacant(slot) => {
                        slot.insert(Arc::new(Placement::load(&self.core.store, entry.clone())?))
                    }
                };
                placement.label(&stream, &mut record);
            }
            Ok(record)
        });
        labelled.collect()
    }
}

fn targets_everywhere(
    index: &Index,
    node: &str,
    load: impl Fn(Arc<Entry>) -> Result<Arc<Placement>>,
) -> Result<Vec<Selected>> {
    let mut targets = Vec::new();
    for entry in index.entries() {
        let placement = load(entry.clone())?;
        targets.push((placement.clone(), placement.targets(node)));
        targets.pop_if(|(_, found)| found.is_empty());
    }
    if targets.is_empty() {
        return Err(Error::not_found(format!(
            "no instance has a node or chain `{node}`; `logvane nodes INSTANCE` lists them"
        )));
    }
    Ok(targets)
}

/// A form sends the fields that were left empty too.
fn without_blanks(mut filter: LogFilter) -> LogFilter {
    let LogFilter { q, instance, node, process, level, since, until, subtask: _ } = &mut filter;
    for field in [q, instance, node, process, level, since, until] {
        field.take_if(|text| text.trim().is_empty());
    }
    filter
}

fn matcher(filter: &LogFilter) -> Result<Matcher> {
    let mut parts = vec![query::parse(filter.q.as_deref().unwrap_or_default())?];
    if let Some(name) = &filter.level {
        let level = Level::from_name(name).ok_or_else(|| {
            Error::invalid(format!("`{name}` is not a level; write trace, debug, info, warn, error or fatal"))
        })?;
        parts.push(Expr::Level(Comparison::AtLeast, level));
    }
    parts
        .extend(filter.subtask.map(|subtask| Expr::Number(NumberField::Subtask, Comparison::Equal, subtask)));
    parts.extend(filter.process.clone().map(|name| Expr::Field(TextField::Process, Pattern::Plain(name))));
    Ok(Matcher::new(&Expr::All(parts))?)
}

fn times(filter: &LogFilter) -> Result<Range<Time>> {
    let now = Time::now();
    let read = |text: &Option<String>, unbounded| {
        text.as_ref().map_or(Ok(unbounded), |text| Time::from_user(text, now, &TimeZone::UTC))
    };
    let times = read(&filter.since, Time::MIN)?..read(&filter.until, Time::MAX)?;
    if times.start > times.end {
        return Err(Error::invalid(format!(
            "`since` ({}) is after `until` ({}); swap them",
            times.start, times.end
        )));
    }
    Ok(times)
}
