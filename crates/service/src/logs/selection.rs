//! What a [`LogFilter`] means: which streams, which times and which matcher.

use std::{
    collections::{HashMap, hash_map},
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::tz::TimeZone;
use logvane_model::{
    Count, Error, Level, LogFilter, LogPage, Notice, Order, Owner, PageRequest, Place, Reason, Record,
    Result, Searched, Stream, Time, limits,
    query::{self, Comparison, Expr, NumberField, Pattern, TextField},
};
use logvane_store::{Cancel, Destination, Found, Hit, Matcher, OwnerScope, Search};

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
    /// Whether records get their highlights.
    pub highlight: bool,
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
            highlight: false,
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
            if self.filter.pipeline.as_ref().is_some_and(|name| entry.pipeline.as_ref() != Some(name)) {
                return Err(Error::invalid(format!(
                    "{id} is not of that pipeline; give only one of the two"
                )));
            }
            let placement = load(entry)?;
            let target = node.map_or(Ok(Target::Instance), |node| placement.target(node))?;
            (self.index, self.targets) = (index, Some(vec![(placement, vec![target])]));
        } else {
            self.index = core.index()?;
            let pipeline = self.filter.pipeline.as_deref();
            let is_narrowed = node.is_some() || pipeline.is_some();
            self.targets =
                is_narrowed.then(|| targets_in_all(&self.index, pipeline, node, load)).transpose()?;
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

    /// For a record of a stream that it includes: whether that was logged within the span of a selected instance.
    pub fn includes_hit(&self, Hit { stream, record }: &Hit) -> bool {
        let Stream { owner, place } = &**stream;
        let has_it = |(placement, target): (&Placement, &Target)| {
            placement.entry.span_of(owner).contains(&record.time) && placement.includes(target, owner, place)
        };
        self.each_target().all(|(placement, _)| placement.entry.spans.is_empty())
            || self.each_target().any(has_it)
    }

    pub fn each_target(&self) -> impl Iterator<Item = (&Placement, &Target)> {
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

    /// The instance, where just one is selected.
    pub fn placement(&self) -> Option<Arc<Placement>> {
        self.filter
            .instance
            .as_ref()
            .and(self.targets.as_ref()?.first())
            .map(|(placement, _)| placement.clone())
    }

    /// The times of the selected records, whether they match or not. Summaries are enough to tell.
    pub fn span(&self, search: &Search, flume_rows: usize) -> Result<Range<Time>> {
        let Range { start, end } = search.times;
        if start > Time::MIN && end < Time::MAX {
            return Ok(start..end);
        }
        let unmatched = Search { matcher: Default::default(), ..search.clone() };
        let stored = self.core.store.tally(&unmatched, None, flume_rows)?.times.unwrap_or(start..start);
        Ok((if start == Time::MIN { stored.start } else { start })..(if end == Time::MAX {
            stored.end
        } else {
            end
        }))
    }

    pub fn read_page(&mut self, search: Search, request: PageRequest) -> Result<LogPage> {
        let PageRequest { limit, order, cursor, patience_ms, highlight } = request;
        let deadline = patience_ms.map(|millis| Instant::now() + Duration::from_millis(millis.into()));
        let search = Search { deadline, ..search };
        let Found { hits, more, paused, notices } =
            self.core.store.page(&search, order, cursor, limit.unwrap_or(PageRequest::DEFAULT_LIMIT))?;
        let next = paused.or(hits.last().filter(|_| more).map(|hit| hit.record.id));
        let searched = paused.map(|cursor| self.progress(&search, order, cursor.time)).transpose()?;
        self.highlight = highlight;
        Ok(LogPage { records: self.records(hits)?, next, searched, notices: self.notices(notices) })
    }

    fn progress(&self, search: &Search, order: Order, to: Time) -> Result<Searched> {
        let span = self.span(search, 0)?;
        let (start, end) = (span.start.millis(), span.end.millis());
        let done = if order == Order::Asc { to.millis() - start } else { end - to.millis() };
        let percent = span.contains(&to).then(|| (done * 100 / (end - start)).min(99) as u8);
        Ok(Searched { to, percent })
    }

    pub fn count(&self) -> Result<Count> {
        let tally = self.core.store.tally(&self.search()?, None, limits::FLUME_COUNT_ROWS)?;
        Ok(Count {
            count: tally.total().total(),
            at_least: tally.at_least,
            notices: self.notices(tally.notices),
        })
    }

    /// Gives each record its instance, chain and node.
    pub fn records(&mut self, hits: Vec<Hit>) -> Result<Vec<Record>> {
        let labelled = hits.into_iter().map(|Hit { stream, mut record }| {
            // What the line itself says stands until the index knows more.
            match (&stream.owner, &stream.place) {
                (Owner::Run(run), Place::Node(node)) => {
                    (record.instance, record.node) = (Some(run.clone()), Some(node.clone()));
                }
                (_, Place::Task(name)) => record.chain = Some(self.core.store.secrets().treat(name).into()),
                _ => {}
            }
            if self.highlight {
                record.highlights = self.matcher.highlights(&record.message);
            }
            if let Some(entry) = self.index.owning(&stream.owner, record.time) {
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

/// In every instance, or in every one of a pipeline.
fn targets_in_all(
    index: &Index,
    pipeline: Option<&str>,
    node: Option<&str>,
    load: impl Fn(Arc<Entry>) -> Result<Arc<Placement>>,
) -> Result<Vec<Selected>> {
    let is_wanted = |entry: &&Arc<Entry>| pipeline.is_none() || entry.pipeline.as_deref() == pipeline;
    let mut targets = Vec::new();
    for entry in index.entries().filter(is_wanted) {
        let placement = load(entry.clone())?;
        targets
            .push((placement.clone(), node.map_or(vec![Target::Instance], |node| placement.targets(node))));
    }
    if let Some(name) = pipeline.filter(|_| targets.is_empty()) {
        let message = format!("no pipeline is called `{name}`; `logvane instances` lists them");
        return Err(Error::not_found(message).because(Reason::NoSuchPipeline).about(name));
    }
    targets.retain(|(_, found)| !found.is_empty());
    match node.filter(|_| targets.is_empty()) {
        Some(node) => Err(Error::not_found(format!(
            "no instance has a node or chain `{node}`; `logvane nodes INSTANCE` lists them"
        ))
        .because(Reason::NoSuchNode)
        .about(node)),
        None => Ok(targets),
    }
}

/// A form sends the fields that were left empty too.
fn without_blanks(mut filter: LogFilter) -> LogFilter {
    let LogFilter { q, instance, pipeline, node, process, level, since, until, subtask: _ } = &mut filter;
    for field in [q, instance, pipeline, node, process, level, since, until] {
        field.take_if(|text| text.trim().is_empty());
    }
    filter
}

fn matcher(filter: &LogFilter) -> Result<Matcher> {
    let mut parts = vec![query::parse(filter.q.as_deref().unwrap_or_default())?];
    if let Some(name) = &filter.level {
        let level = Level::from_name(name).ok_or_else(|| {
            Error::invalid(format!("`{name}` is not a level; write trace, debug, info, warn, error or fatal"))
                .because(Reason::BadLevel)
                .about(name)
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
        ))
        .because(Reason::BackwardsTimes));
    }
    Ok(times)
}
