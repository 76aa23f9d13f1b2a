//! Reading: which records a search means, and pages and counts of them.

mod listing;
mod matcher;
mod page;
mod tally;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use foldhash::HashSet;
use logvane_model::{Notice, Place, Record, RecordId, SourceId, Stream, Time};

pub use matcher::Matcher;
pub(crate) use page::Best;
pub use tally::Tally;

use crate::{
    Directory, Rows,
    block::{Damaged, hash_of},
};

/// Some of one owner's streams.
#[derive(Clone, Debug)]
pub struct OwnerScope {
    owner: u64,
    days: BTreeSet<u32>,
    /// `None` for all of them.
    places: Option<HashSet<u64>>,
    flume_streams: Vec<Stream>,
    with_pulled: bool,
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
            with_pulled: true,
        }
    }

    /// Says whether files pulled from Flink count. They do unless told otherwise.
    pub fn with_pulled(self, with_pulled: bool) -> Self {
        Self { with_pulled, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Search {
    pub scope: Vec<OwnerScope>,
    pub matcher: Arc<Matcher>,
    pub times: Range<Time>,
    /// If given, only these positions of these sources.
    pub positions: Option<BTreeMap<SourceId, Range<u64>>>,
}

impl Search {
    pub const ALL_TIME: Range<Time> = Time::MIN..Time::MAX;

    /// Every record in a scope.
    pub fn of(scope: Vec<OwnerScope>) -> Self {
        Self { scope, matcher: Arc::default(), times: Self::ALL_TIME, positions: None }
    }

    /// The matching records of rows that are not from the store, such as the tail's.
    /// The caller has checked their stream.
    pub fn hits_in(&self, rows: &Rows) -> Vec<Hit> {
        let window = Window { times: self.times.clone(), positions: self.positions_of(rows.source) };
        // Rows that were never packed cannot be damaged.
        self.select(rows, &window).and_then(|selected| hits(rows, selected.into_iter())).unwrap_or_default()
    }

    fn positions_of(&self, source: SourceId) -> Range<u64> {
        match &self.positions {
            Some(positions) => positions.get(&source).cloned().unwrap_or(0..0),
            None => 0..u64::MAX,
        }
    }

    pub(crate) fn select(&self, rows: &Rows, window: &Window) -> Result<Vec<u32>, Damaged> {
        self.matcher.filter(rows, (0..rows.len()).filter(|row| window.holds(rows.id(*row))).collect())
    }
}

/// The records of one block that a search may see.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub times: Range<Time>,
    pub positions: Range<u64>,
}

impl Window {
    fn holds(&self, id: RecordId) -> bool {
        self.times.contains(&id.time) && self.positions.contains(&id.position)
    }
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
    pub notices: Vec<Notice>,
}

fn hits(rows: &Rows, selected: impl Iterator<Item = u32>) -> Result<Vec<Hit>, Damaged> {
    Ok(rows
        .records(selected)?
        .into_iter()
        .map(|record| Hit { stream: rows.stream.clone(), record })
        .collect())
}

fn overlap<T: Ord + Copy>(a: &Range<T>, b: &Range<T>) -> Range<T> {
    a.start.max(b.start)..a.end.min(b.end)
}
