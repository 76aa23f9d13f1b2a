//! Short ways to write lines and read them back.

use std::time::{Duration, Instant};

use logvane_model::{Level, Order, Owner, Place, Record, SourceId, Time};
use logvane_parse::{Event, Origin, Site};
use logvane_store::{Destination, MergeRules, Result, Search, SourceKind, Store, Writer};

pub const DAY: i64 = 86_400_000;

/// Merges whatever can be merged, and deletes at the next round.
pub const AT_ONCE: MergeRules = MergeRules { enough_blocks: 2, quiet: Duration::ZERO, grace: Duration::ZERO };

#[derive(Clone, Debug)]
pub struct Line {
    pub run: &'static str,
    pub node: &'static str,
    pub time: i64,
    pub message: String,
    pub level: Option<Level>,
    pub logger: &'static str,
    pub origin: Origin<'static>,
}

impl Line {
    pub fn new(run: &'static str, node: &'static str, time: i64, message: impl Into<String>) -> Self {
        let origin = Origin { process: "tm", ..Origin::default() };
        Self { run, node, time, message: message.into(), level: Some(Level::Info), logger: "", origin }
    }

    pub fn append(&self, writer: &mut Writer<'_>, source: SourceId, position: u64) -> Result<()> {
        let event = Event {
            owner: Some(Owner::Run(self.run)),
            place: Place::Node(self.node),
            site: Site { level: self.level, logger: self.logger, line: None },
            origin: self.origin.clone(),
            message: &self.message,
            ..Event::default()
        };
        writer.append(source, position, Time::from_millis(self.time), &event)
    }
}

pub fn source(number: u64) -> SourceId {
    SourceKind::Kafka.id(&number)
}

/// Writes and commits lines of one source, from a position on.
pub fn write(destination: &dyn Destination, source_number: u64, from: u64, lines: &[Line]) -> Result<()> {
    let (mut writer, source) = (Writer::new(destination), source(source_number));
    writer.begin(source, from);
    (from..).zip(lines).try_for_each(|(position, line)| line.append(&mut writer, source, position))?;
    writer.commit(None)
}

pub fn everything(store: &Store) -> Search {
    Search::of(store.everything().unwrap())
}

/// Follows the cursor through all pages, and returns the records oldest first.
pub fn read_all(store: &Store, search: &Search, order: Order, page_size: usize) -> Vec<Record> {
    let mut records: Vec<Record> = Vec::new();
    loop {
        let found = store.page(search, order, records.last().map(|record| record.id), page_size).unwrap();
        assert_eq!(found.notices, []);
        assert!(found.hits.len() == page_size || !found.more, "only the last page is short");
        assert!(!found.hits.is_empty() || records.is_empty(), "a page that promises more has more");
        records.extend(found.hits.into_iter().map(|hit| hit.record));
        if !found.more {
            if order == Order::Desc {
                records.reverse();
            }
            return records;
        }
    }
}

/// As [`read_all`] does, with every page past its deadline. Also says how often the search paused.
pub fn read_impatiently(
    store: &Store,
    search: &Search,
    order: Order,
    page_size: usize,
) -> (Vec<Record>, usize) {
    let search = Search { deadline: Some(Instant::now()), ..search.clone() };
    let (mut records, mut cursor, mut pauses) = (Vec::new(), None, 0);
    loop {
        let found = store.page(&search, order, cursor, page_size).unwrap();
        pauses += usize::from(found.paused.is_some());
        records.extend(found.hits.into_iter().map(|hit| hit.record));
        cursor = found.paused.or(records.last().map(|record| record.id));
        if !found.more {
            if order == Order::Desc {
                records.reverse();
            }
            return (records, pauses);
        }
    }
}

pub fn count(store: &Store, search: &Search) -> usize {
    store.tally(search, None, 1_000_000).unwrap().total().total() as usize
}

/// Every message, oldest first, having checked that the count agrees.
pub fn all_lines(store: &Store) -> Vec<String> {
    let records = read_all(store, &everything(store), Order::Desc, 1000);
    assert_eq!(count(store, &everything(store)), records.len());
    records.into_iter().map(|record| record.message).collect()
}

pub fn merge(store: &Store) {
    store.review_all_for_merging().unwrap();
    store.merge(&AT_ONCE, || false).unwrap();
}
