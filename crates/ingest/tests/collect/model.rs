//! Random writes, rotations, crashes and restarts, after which every event must be there once and whole.

use std::{
    collections::VecDeque,
    fs,
    sync::atomic::{AtomicI32, Ordering::Relaxed},
};

use logvane_ingest::collect::{Batches, Collector, Waits};
use logvane_model::SourceId;
use logvane_store::{Batch, Destination, FileCheckpoint, MergeRules, Result, Store, StoreError};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{FLUSHING, HOLDING, Host, docker, time};

/// The process dies at a batch, which the store may or may not have taken.
struct Fatal<'a> {
    store: &'a Store,
    /// Counts down twice for each batch, and kills at 0.
    countdown: AtomicI32,
}

impl Destination for Fatal<'_> {
    fn store(&self, batch: Batch) -> Result<logvane_store::LeftOut> {
        let survive =
            || (self.countdown.fetch_sub(1, Relaxed) != 0).then_some(()).ok_or(StoreError::Cancelled);
        survive().and_then(|()| self.store.store(batch)).and_then(|left_out| survive().map(|()| left_out))
    }

    fn checkpoints(&self, fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        self.store.checkpoints(fingerprint)
    }

    fn forget(&self, source: SourceId) -> Result<()> {
        self.store.forget(source)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Plain,
    Docker,
    Cri,
}

/// A program that logs, and whatever rotates its file.
struct Program<'a> {
    host: &'a Host,
    format: Format,
    random: StdRng,
    events: Vec<String>,
    /// For each stream, the pieces that are still to be written.
    pieces: [VecDeque<String>; 2],
    /// What is left of the unit in hand, which a rotation never cuts: a plain event, or a wrapper.
    unit: Vec<u8>,
    clock: i64,
    rotations: u32,
}

impl Program<'_> {
    fn new_event(&mut self) -> String {
        let number = self.events.len();
        let frames = "\njava.lang.Error: 坏\n\tat a.B.m(B.java:1)".repeat(self.random.random_range(0..3));
        self.events.push(format!("event {number:04}{frames}"));
        let (node, millis) = (self.random.random_range(1..3), time(number as i64).millis());
        format!(
            "run.{node}.{millis}.1 2026-03-01 10:00:00.000 [main] INFO   a.B L:1 -event {number:04}{frames}\n"
        )
    }

    fn next_unit(&mut self, stream: usize) -> String {
        if self.format == Format::Plain {
            return self.new_event();
        }
        if self.pieces[stream].is_empty() {
            for line in self.new_event().split_inclusive('\n') {
                let (start, end) = line.split_at(line.floor_char_boundary(self.random.random_range(1..200)));
                self.pieces[stream]
                    .extend([start, end].into_iter().filter(|piece| !piece.is_empty()).map(String::from));
            }
        }
        self.clock += 1;
        let (piece, stream) = (self.pieces[stream].pop_front().unwrap(), ["stdout", "stderr"][stream]);
        match (self.format, piece.strip_suffix('\n')) {
            (Format::Docker, _) => docker(self.clock, stream, &piece),
            (_, Some(end)) => format!("{} {stream} F {end}\n", time(self.clock)),
            (_, None) => format!("{} {stream} P {piece}\n", time(self.clock)),
        }
    }

    /// Ends the unit in hand, and writes some more, of which the last may be `torn`.
    fn write(&mut self, torn: bool) {
        let mut bytes = std::mem::take(&mut self.unit);
        let finished = bytes.len();
        for _ in 0..self.random.random_range(1..6) {
            let stream = usize::from(self.random.random_ratio(1, 4));
            bytes.extend(self.next_unit(stream).into_bytes());
        }
        self.unit =
            bytes.split_off(if torn { self.random.random_range(finished..bytes.len()) } else { bytes.len() });
        self.host.append("app.log", bytes);
    }

    fn rotate(&mut self, by_copy: bool) -> String {
        self.write(false);
        self.rotations += 1;
        let name = format!("app.log.20260301-{:06}", self.rotations);
        if by_copy {
            fs::copy(self.host.path("app.log"), self.host.path(&name)).unwrap();
            fs::write(self.host.path("app.log"), "").unwrap();
        } else {
            self.host.rename("app.log", &name);
        }
        self.write(false);
        name
    }

    fn act(&mut self) {
        match self.random.random_range(0..12) {
            kind @ 0..2 => drop(self.rotate(kind == 0)),
            2 => self.host.gzip(&self.rotate(false)),
            kind => self.write(kind % 2 == 0),
        }
    }

    fn finish(&mut self) {
        self.write(false);
        for stream in 0..2 {
            while !self.pieces[stream].is_empty() {
                self.host.append("app.log", self.next_unit(stream));
            }
        }
    }
}

fn play(seed: u64, format: Format) {
    let host = Host::new(["", "app.log"][seed as usize % 2]);
    let (mut random, pieces) = (StdRng::seed_from_u64(seed), Default::default());
    let (events, unit) = (Vec::new(), Vec::new());
    let mut program = Program {
        host: &host,
        format,
        random: StdRng::seed_from_u64(!seed),
        events,
        pieces,
        unit,
        clock: 0,
        rotations: 0,
    };
    host.running(|_| {});
    for _ in 0..8 {
        (0..random.random_range(0..4)).for_each(|_| program.act());
        let fatal = Fatal { store: &host.store, countdown: random.random_range(0..30).into() };
        let mut outlet = Batches::new(&fatal);
        let mut collector = Collector::open(host.options(), &mut outlet).unwrap();
        for _ in 0..random.random_range(1..12) {
            let waits = *[HOLDING, FLUSHING, Waits::ONCE].choose(&mut random).unwrap();
            if collector.step(waits, true).is_err() {
                break;
            }
            (0..random.random_range(0..3)).for_each(|_| program.act());
        }
        let at_once = MergeRules { enough_blocks: 2, quiet: Default::default(), grace: Default::default() };
        host.store.merge(&at_once, || false).unwrap();
    }
    // A file that is deleted can only be finished by a collector that has it open.
    program.write(false);
    host.running(|step| {
        step(HOLDING);
        fs::remove_file(host.path(&program.rotate(false))).unwrap();
        step(FLUSHING);
    });
    program.finish();
    let stored = host.once();
    let wrong = stored.iter().zip(&program.events).find(|(stored, written)| stored != written);
    assert_eq!((wrong, stored.len()), (None, program.events.len()), "seed {seed}, {format:?}");
}

const SEEDS: u64 = 12;

#[test]
fn every_event_of_a_plain_file_arrives_once_and_whole() {
    (0..SEEDS).for_each(|seed| play(seed, Format::Plain));
}

#[test]
fn every_event_of_a_container_arrives_once_and_whole() {
    (0..SEEDS).for_each(|seed| play(seed, [Format::Docker, Format::Cri][seed as usize / 2 % 2]));
}
