//! Plays a seeded mix of replays, half-stored batches, deposed writers and racing merges against a
//! store, and compares it after every step with a plain list of what was stored.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use logvane_model::{Level, Order, Owner, Place, RecordId, Time};
use logvane_store::{Engine, OwnerScope, Search, Store, Writer};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::{faults::Faulty, fixtures::*};

const RUNS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const NODES: [&str; 3] = ["1", "10", "2"];
const STEPS: usize = 60;
const LINES: usize = 400;

struct World<'a> {
    random: StdRng,
    run: &'static str,
    faulty: &'a Faulty,
    store: &'a Store,
    /// Another server on the same engine.
    rival: Arc<Store>,
    sources: Vec<SourceModel>,
    stored: BTreeMap<RecordId, Line>,
    /// Writers that have read some lines and will commit them some time later.
    deposed: Vec<(Writer<'a>, usize, Range<usize>)>,
}

struct SourceModel {
    number: u64,
    lines: Vec<Line>,
    /// As Kafka's group offset: a new writer starts here or earlier.
    committed: usize,
}

pub fn lists_counts_and_pages_equal_the_model(engine: Arc<dyn Engine>) {
    let faulty = Faulty::around(engine.clone());
    let (store, rival) = (Store::on(faulty.clone()).unwrap(), Arc::new(Store::on(engine).unwrap()));
    for (seed, run) in (0..).zip(RUNS) {
        let mut random = StdRng::seed_from_u64(seed);
        let sources = (0..2).map(|index| SourceModel {
            number: seed * 2 + index,
            lines: lines(&mut random, run),
            committed: 0,
        });
        let sources = sources.collect();
        let (stored, deposed) = (BTreeMap::new(), Vec::new());
        let mut world = World {
            random,
            run,
            faulty: &faulty,
            store: &store,
            rival: rival.clone(),
            sources,
            stored,
            deposed,
        };
        for step in 0..STEPS {
            println!("seed {seed}, step {step}");
            world.step();
            world.check();
        }
        assert!(world.stored.len() > 100, "the run did too little to show anything");
    }
}

/// Times mostly rise across a midnight, but tie often and sometimes fall back by up to two days.
fn lines(random: &mut StdRng, run: &'static str) -> Vec<Line> {
    let mut clock = 3 * DAY - 100;
    let line = |position| {
        clock += random.random_range(0..3);
        let late = *[0, 0, 0, 0, 0, 0, 7, 50, 2 * DAY].choose(random).unwrap();
        let level = *[None, Some(Level::Info), Some(Level::Error)].choose(random).unwrap();
        Line {
            level,
            ..Line::new(run, NODES.choose(random).unwrap(), clock - late, format!("line {position}"))
        }
    };
    (0..LINES).map(line).collect()
}

impl<'a> World<'a> {
    fn step(&mut self) {
        match self.random.random_range(0..10) {
            0..=3 => {
                let (writer, source, range) = self.read_ahead();
                self.commit(writer, source, range);
            }
            4 => {
                let reading = self.read_ahead();
                self.deposed.push(reading);
            }
            5 if !self.deposed.is_empty() => {
                let (writer, source, range) = self.deposed.remove(0);
                self.commit(writer, source, range);
            }
            5 | 6 => self.half_store(),
            7 => merge(self.store),
            race => {
                // The rival merges and deletes between this merge's listing and its read or its write.
                let hook =
                    if race == 8 { &self.faulty.before_bodies } else { &self.faulty.before_block_write };
                *hook.lock() = Some(self.rival_merges());
                merge(self.store);
                *hook.lock() = None;
            }
        }
    }

    fn rival_merges(&self) -> Box<dyn FnOnce() + Send> {
        let rival = self.rival.clone();
        Box::new(move || (0..2).for_each(|_| merge(&rival)))
    }

    /// Starts at or before the committed offset, so that replays are cut at other points.
    fn read_ahead(&mut self) -> (Writer<'a>, usize, Range<usize>) {
        let index = self.random.random_range(0..self.sources.len());
        let SourceModel { number, lines, committed } = &self.sources[index];
        let from = committed.saturating_sub(*[0, 0, 3, 15].choose(&mut self.random).unwrap());
        let range = from..LINES.min(from + self.random.random_range(1..25));
        let mut writer = Writer::new(self.store);
        writer.begin(source(*number), from as u64);
        range.clone().for_each(|at| lines[at].append(&mut writer, source(*number), at as u64).unwrap());
        (writer, index, range)
    }

    fn commit(&mut self, mut writer: Writer<'_>, index: usize, range: Range<usize>) {
        writer.commit(None).unwrap();
        self.stored.extend(self.records_of(index, range.clone()));
        self.sources[index].committed = range.end;
    }

    /// Any part of a batch that failed may be stored. Whatever is must then stay.
    fn half_store(&mut self) {
        let (mut writer, index, range) = self.read_ahead();
        *self.faulty.half_write.lock() = Some((self.random.random_range(0..2), self.random.random()));
        assert!(writer.commit(None).is_err());
        let listed = read_all(self.store, &self.search(None), Order::Asc, 1000);
        let listed: BTreeSet<_> = listed.into_iter().map(|record| record.id).collect();
        self.stored.extend(self.records_of(index, range).into_iter().filter(|(id, _)| listed.contains(id)));
    }

    fn records_of(&self, index: usize, range: Range<usize>) -> Vec<(RecordId, Line)> {
        let SourceModel { number, lines, .. } = &self.sources[index];
        let id = |at: usize| RecordId {
            time: Time::from_millis(lines[at].time),
            source: source(*number),
            position: at as u64,
        };
        range.map(|at| (id(at), lines[at].clone())).collect()
    }

    fn search(&self, node: Option<&str>) -> Search {
        let directory = self.store.directory(&Owner::Run(self.run.into())).unwrap();
        Search::of(vec![node.map_or(OwnerScope::whole(&directory), |node| {
            OwnerScope::of(&directory, |place| *place == Place::Node(node.into()))
        })])
    }

    fn check(&mut self) {
        let node = NODES.choose(&mut self.random).copied().filter(|_| self.random.random());
        let mut search = self.search(node);
        if self.random.random() {
            let start = 3 * DAY + self.random.random_range(-120..40);
            search.times =
                Time::from_millis(start)..Time::from_millis(start + self.random.random_range(0..150));
        }
        let is_meant = |id: &RecordId, line: &Line| {
            search.times.contains(&id.time) && node.is_none_or(|node| node == line.node)
        };
        let expected: Vec<_> = self.stored.iter().filter(|(id, line)| is_meant(id, line)).collect();

        // Now and then the blocks that a reader has listed are merged away before it opens them.
        *self.faulty.before_bodies.lock() = self.random.random_ratio(1, 8).then(|| self.rival_merges());
        let order = *[Order::Asc, Order::Desc].choose(&mut self.random).unwrap();
        let listed = read_all(self.store, &search, order, self.random.random_range(20..90));
        *self.faulty.before_bodies.lock() = None;
        assert_eq!(
            Vec::from_iter(listed.iter().map(|record| (&record.id, &record.message, record.level))),
            Vec::from_iter(expected.iter().map(|(id, line)| (*id, &line.message, line.level)))
        );

        let step = *[10, DAY].choose(&mut self.random).unwrap();
        let mut by_time: BTreeMap<Time, logvane_model::LevelCounts> = BTreeMap::new();
        for (_, line) in &expected {
            *by_time.entry(Time::from_millis(line.time / step * step)).or_default().of_mut(line.level) += 1;
        }
        assert_eq!(self.store.tally(&search, Some(step), 0).unwrap().by_time, by_time);
        assert_eq!(count(self.store, &search), expected.len());
    }
}
