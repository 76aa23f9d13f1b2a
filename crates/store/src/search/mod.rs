//! Reading: which records a search means, and pages and counts of them.

mod clues;
mod digest;
mod listing;
mod matcher;
mod page;
mod tally;
mod text;
mod values;
mod visit;
mod wordings;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    ops::Range,
    sync::Arc,
    time::Instant,
};

use foldhash::HashSet;
use logvane_model::{Notice, Place, Record, RecordId, SourceId, Stream, Time};

pub(crate) use digest::{DigestCache, LateWrite, is_digest_key};
pub use digest::{
    DigestRules, Digested, Events, FailedTask, FailureLine, Logged, LoggedEvent, Sample, Series, Thrower,
    Thrown, Wave, WaveKey,
};
pub(crate) use listing::Pass;
pub use matcher::Matcher;
pub(crate) use page::Best;
pub use tally::Tally;
pub use wordings::{Usage, Wordings};

use crate::{
    Directory, Result, Rows, StoreError,
    block::{Damaged, Extent, hash_of},
};

/// Some of one owner's streams.
#[derive(Clone, Debug)]
pub struct OwnerScope {
    owner: u64,
    days: BTreeSet<u32>,
    /// `None` for all of them.
    places: Option<HashSet<u64>>,
    flume_streams: Vec<Stream>,
    /// Records outside these times are not in the scope.
    pub(crate) times: Range<Time>,
}

impl OwnerScope {
    pub fn whole(directory: &Directory) -> Self {
        Self { places: None, ..Self::of(directory, |_| true) }
    }

    pub fn of(directory: &Directory, wanted: impl Fn(&Place) -> bool) -> Self {
        let stream = |place: &Place| Stream { owner: directory.owner.clone(), place: place.clone() };
        Self {
            owner: hash_of(&directory.owner),
            days: directory.days.clone(),
            places: Some(directory.places.iter().filter(|place| wanted(place)).map(hash_of).collect()),
            flume_streams: directory.flume_places.iter().filter(|place| wanted(place)).map(stream).collect(),
            times: Search::ALL_TIME,
        }
    }

    /// Only the records of these times. A job id that is deployed again is an instance's for a span.
    pub fn within(mut self, times: Range<Time>) -> Self {
        self.times = overlap(&self.times, &times);
        let days = self.times.start.day()..=self.times.end.plus_millis(-1).day();
        self.days.retain(|day| days.contains(day));
        self
    }
}

/// Lets a caller give up on a search, which then fails with [`StoreError::Cancelled`]. The default never does.
#[derive(Clone, Default)]
pub struct Cancel(Option<Arc<dyn Fn() -> bool + Send + Sync>>);

impl Cancel {
    /// `should_stop` is asked before each few megabytes of work.
    pub fn when(should_stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(should_stop)))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.0.as_ref().is_some_and(|should_stop| should_stop()) {
            Err(StoreError::Cancelled)
        } else {
            Ok(())
        }
    }
}

impl fmt::Debug for Cancel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Cancel")
    }
}

#[derive(Clone, Debug)]
pub struct Search {
    pub scope: Vec<OwnerScope>,
    pub matcher: Arc<Matcher>,
    pub times: Range<Time>,
    /// If given, only these positions of these sources.
    pub positions: Option<BTreeMap<SourceId, Range<u64>>>,
    pub cancel: Cancel,
    /// From then on a page ends as soon as it has come some way.
    pub deadline: Option<Instant>,
}

impl Search {
    pub const ALL_TIME: Range<Time> = Time::MIN..Time::MAX;

    /// Every record in a scope.
    pub fn of(scope: Vec<OwnerScope>) -> Self {
        Self {
            scope,
            matcher: Arc::default(),
            times: Self::ALL_TIME,
            positions: None,
            cancel: Cancel::default(),
            deadline: None,
        }
    }

    /// The matching records of rows that are not from the store, such as the tail's.
    /// The caller has checked their stream.
    pub fn hits_in(&self, rows: &Rows) -> Vec<Hit> {
        let window = Window { times: self.times.clone(), positions: self.positions_of(rows.source) };
        // Rows that were never packed cannot be damaged.
        self.select(rows, &window).and_then(|selected| hits(rows, selected)).unwrap_or_default()
    }

    /// The times for which a stream of the Flume table is in the scope.
    pub(crate) fn flume_times(&self, stream: &Stream) -> Range<Time> {
        let scope = self.scope.iter().find(|scope| scope.flume_streams.contains(stream));
        scope.map_or(Self::ALL_TIME, |scope| scope.times.clone())
    }

    fn positions_of(&self, source: SourceId) -> Range<u64> {
        match &self.positions {
            Some(positions) => positions.get(&source).cloned().unwrap_or(0..0),
            None => 0..u64::MAX,
        }
    }

    pub(crate) fn select(&self, rows: &Rows, window: &Window) -> Result<Vec<u32>, Damaged> {
        let mut candidates = rows.shown();
        let Extent { first, end, earliest, latest } = rows.extent;
        let times = window.times.start.millis()..window.times.end.millis();
        // Most blocks lie wholly inside, and never unpack these columns.
        if !(times.contains(&earliest) && times.contains(&latest)) {
            let time_of = rows.times()?;
            candidates.retain(|row| times.contains(&(time_of[*row as usize] as i64)));
        }
        if !(window.positions.contains(&first) && window.positions.contains(&end.position)) {
            let position_of = rows.positions()?;
            candidates.retain(|row| window.positions.contains(&position_of[*row as usize]));
        }
        self.matcher.filter(rows, candidates)
    }
}

/// The records of one block that a search may see.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub times: Range<Time>,
    pub positions: Range<u64>,
}

/// A record and its stream, from which the caller works out its instance, chain and node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub stream: Arc<Stream>,
    pub record: Record,
}

#[derive(Clone, Debug, Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// More records follow the last one.
    pub more: bool,
    /// The deadline passed, and the search goes on from this cursor.
    pub paused: Option<RecordId>,
    pub notices: Vec<Notice>,
}

fn hits(rows: &Rows, selected: Vec<u32>) -> Result<Vec<Hit>, Damaged> {
    if selected.is_empty() {
        return Ok(Vec::new());
    }
    Ok(rows
        .records(selected.into_iter())?
        .into_iter()
        .map(|record| Hit { stream: rows.stream.clone(), record })
        .collect())
}

fn overlap<T: Ord + Copy>(a: &Range<T>, b: &Range<T>) -> Range<T> {
    a.start.max(b.start)..a.end.min(b.end)
}
