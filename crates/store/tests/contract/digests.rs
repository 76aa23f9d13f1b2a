//! Digests give what a plain scan gives, whatever happens to the blocks after they were made.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use logvane_model::{Level, LevelCounts, Order, Owner, Time};
use logvane_parse::{Origin, failure_in, has_exception, signature_of, wording::wording_of};
use logvane_store::{
    Cancel, DigestRules, Engine, LoggedEvent, OwnerScope, Search, Store, StoreError, Writer, engine::Space,
};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::{faults::Faulty, fixtures::*};

const RUNS: [&str; 3] = ["a", "b", "c"];
const STEPS: usize = 50;
const TASK_LOGGER: &str = "org.apache.flink.runtime.taskmanager.Task";
const AT_ONCE: DigestRules = DigestRules { closing: Duration::ZERO, quiet: Duration::ZERO, worth_bytes: 0 };

fn digest(store: &Store, rules: &DigestRules) {
    let make = |owner: &Owner| {
        store.make_digests(&OwnerScope::whole(&store.directory(owner)?), rules, &Cancel::default())
    };
    store.for_undigested_owners::<StoreError>(rules, make).unwrap();
}

fn whole(store: &Store, run: &str) -> OwnerScope {
    OwnerScope::whole(&store.directory(&Owner::Run(run.into())).unwrap())
}

fn any_line(random: &mut StdRng, run: &'static str, time: i64) -> Line {
    let (order, cause) = (random.random_range(0..1000), ["Timeout", "Io", "Parse"].choose(random).unwrap());
    let trace = format!("com.acme.{cause}Exception: order {order}\n\tat com.acme.Ledger.book(Ledger.java:4)");
    let (level, logger, message) = match random.random_range(0..10) {
        0 => (
            Level::Warn,
            TASK_LOGGER,
            format!("Map (1/1)#0 (f) switched from RUNNING to FAILED with failure cause:\n{trace}"),
        ),
        1 | 2 => (Level::Error, "", format!("giving up\n{trace}")),
        3 => (Level::Warn, "", "no price\njava.lang.NullPointerException".into()),
        _ => (Level::Info, "", format!("booked order {order}")),
    };
    let origin = Origin { process: "tm", subtask: Some(order % 2), attempt: Some(0), ..Origin::default() };
    Line {
        level: Some(level),
        logger,
        origin,
        ..Line::new(run, ["1", "2"].choose(random).unwrap(), time, message)
    }
}

struct World<'a> {
    random: StdRng,
    run: &'static str,
    faulty: &'a Faulty,
    /// Two servers on one engine.
    stores: [Arc<Store>; 2],
    first_day: i64,
    /// For each source, its number and all of its lines so far, with how many are acknowledged.
    sources: Vec<(u64, Vec<Line>, usize)>,
    next_source: u64,
}

pub fn answers_from_digests_equal_a_plain_scans(engine: Arc<dyn Engine>) {
    let faulty = Faulty::around(engine.clone());
    for (seed, run) in (0..).zip(RUNS) {
        let stores =
            [Store::on(faulty.clone()), Store::on(engine.clone())].map(|store| Arc::new(store.unwrap()));
        let (random, first_day) = (StdRng::seed_from_u64(seed), 100 + 100 * seed as i64);
        let mut world = World {
            random,
            run,
            faulty: &faulty,
            stores,
            first_day,
            sources: Vec::new(),
            next_source: 1000 * seed,
        };
        let mut records = 0;
        for step in 0..STEPS {
            println!("seed {seed}, step {step}");
            world.step();
            records = records.max(world.check());
        }
        assert!(records > 100, "the run did too little to show anything");
    }
}

impl World<'_> {
    fn step(&mut self) {
        let store = self.stores.choose(&mut self.random).unwrap().clone();
        match self.random.random_range(0..14) {
            0..=3 => self.write(&store).unwrap(),
            4 => {
                // A kill stores any part of any of a commit's writes.
                *self.faulty.half_write.lock() = Some((self.random.random_range(0..4), self.random.random()));
                let _ = self.write(&self.stores[0].clone());
                *self.faulty.half_write.lock() = None;
            }
            5 => {
                // The other server digests while the blocks are on their way.
                let rival = self.stores[1].clone();
                *self.faulty.before_block_write.lock() = Some(Box::new(move || digest(&rival, &AT_ONCE)));
                self.write(&self.stores[0].clone()).unwrap();
            }
            6 => self.revise(&store),
            7 => merge(&store),
            8 if self.sources.len() > 2 => store.forget_source(source(self.sources.remove(0).0)).unwrap(),
            9 if self.random.random() => {
                self.first_day += 1;
                store.expire(Time::from_millis(self.first_day * DAY)).unwrap();
                self.sources.clear();
            }
            _ => digest(&store, &DigestRules { worth_bytes: self.random.random_range(0..3000), ..AT_ONCE }),
        }
    }

    fn any_time(&mut self) -> i64 {
        self.first_day * DAY + self.random.random_range(0..5 * DAY)
    }

    fn new_source(&mut self) -> u64 {
        self.next_source += 1;
        self.next_source
    }

    /// Goes on with a source from a little before what it has acknowledged.
    fn write(&mut self, store: &Store) -> logvane_store::Result<()> {
        if self.sources.is_empty() || self.random.random_ratio(1, 3) {
            let number = self.new_source();
            self.sources.push((number, Vec::new(), 0));
        }
        let new = Vec::from_iter((0..self.random.random_range(1..60)).map(|_| {
            let time = self.any_time();
            any_line(&mut self.random, self.run, time)
        }));
        let at = self.random.random_range(0..self.sources.len());
        let (number, lines, acknowledged) = &mut self.sources[at];
        lines.extend(new);
        let from = acknowledged.saturating_sub(self.random.random_range(0..5));
        write(store, *number, from as u64, &lines[from..])?;
        *acknowledged = lines.len();
        Ok(())
    }

    /// A file's last record gets its stack trace after a digest was made.
    fn revise(&mut self, store: &Store) {
        let (id, time) = (source(self.new_source()), Time::from_millis(self.any_time()));
        let whole = "failed\njava.io.IOException: disk\n\tat com.acme.Disk.write(Disk.java:1)";
        for (revision, message) in [(1, "failed"), (2, whole)] {
            digest(store, &AT_ONCE);
            let event =
                logvane_parse::Event { owner: Some(Owner::Run(self.run)), message, ..Default::default() };
            let mut writer = Writer::new(store);
            writer.append_revision(id, 0, revision, time, &event).unwrap();
            writer.commit(None).unwrap();
        }
    }

    /// Returns how many records there are.
    fn check(&mut self) -> usize {
        let store = self.stores.choose(&mut self.random).unwrap().clone();
        let mut scope = whole(&store, self.run);
        if self.random.random_ratio(1, 4) {
            let start = self.any_time();
            scope = scope.within(Time::from_millis(start)..Time::from_millis(start + 4 * DAY));
            store.make_digests(&scope, &AT_ONCE, &Cancel::default()).unwrap();
        }
        let search = Search::of(vec![scope.clone()]);
        let records = read_all(&store, &search, Order::Asc, 10_000);

        let step = *[3_600_000, 6 * 3_600_000, DAY].choose(&mut self.random).unwrap();
        let (mut by_time, mut wordings) = (BTreeMap::<_, LevelCounts>::new(), BTreeMap::<_, u64>::new());
        let (mut failures, mut thrown) = (Vec::new(), BTreeMap::<_, u64>::new());
        for record in &records {
            *by_time
                .entry(Time::from_millis(record.time.millis() / step * step))
                .or_default()
                .of_mut(record.level) += 1;
            *wordings.entry((record.level, wording_of(&record.message))).or_default() += 1;
            let signature = signature_of(&failure_in(&record.message)).id;
            if record.logger.as_deref() == Some(TASK_LOGGER) {
                failures.push((record.id, signature));
            } else if has_exception(&record.message) {
                *thrown.entry((signature, record.subtask)).or_default() += 1;
            }
        }
        assert_eq!(store.tally(&search, Some(step), 0).unwrap().by_time, by_time);
        assert_eq!(count(&store, &search), records.len());

        let mut counted = BTreeMap::<_, u64>::new();
        let span = Time::from_millis(self.first_day * DAY)..Time::from_millis((self.first_day + 5) * DAY);
        for (((_, level), wording), usage) in store.wordings(&search, &span, 0).unwrap().usages {
            assert_eq!(usage.sparkline.iter().sum::<u64>(), usage.levels.total());
            *counted.entry((level, wording.to_string())).or_default() += usage.levels.total();
        }
        assert_eq!(counted, wordings);

        let (mut logged, mut counted) = (Vec::new(), BTreeMap::<_, u64>::new());
        for events in store.events(&scope, 0).unwrap().digest {
            for line in &events.logged {
                let LoggedEvent::Failed(failure) = &line.event else { panic!("{line:?}") };
                logged.push((line.id(), failure.signature));
            }
            for (thrower, thrown) in &events.thrown {
                *counted.entry((thrower.signature, thrower.subtask)).or_default() += thrown.times.total();
            }
        }
        logged.sort();
        assert_eq!((logged, counted), (failures, thrown));
        records.len()
    }
}

fn three_days(text: &str) -> Vec<Line> {
    let failed = format!("{text}\njava.io.IOException: {text}\n\tat com.acme.Disk.write(Disk.java:1)");
    Vec::from_iter((0..300).map(|at| Line::new("run", "1", DAY + at * DAY / 100, failed.clone())))
}

pub fn a_digested_past_is_answered_without_its_blocks(engine: Arc<dyn Engine>) {
    let writer = Store::on(engine.clone()).unwrap();
    write(&writer, 1, 0, &three_days("disk")).unwrap();
    digest(&writer, &AT_ONCE);

    let faulty = Faulty::around(engine);
    let store = Store::on(faulty.clone()).unwrap();
    let search = Search::of(vec![whole(&store, "run")]);
    assert_eq!(store.tally(&search, Some(DAY), 0).unwrap().by_time.len(), 3);
    assert_eq!(store.wordings(&search, &Search::ALL_TIME, 0).unwrap().usages.len(), 1);
    assert_eq!(store.events(&search.scope[0], 0).unwrap().digest[0].samples.len(), 1);
    assert_eq!(faulty.blocks_listed.load(Ordering::Relaxed), 0);
}

pub fn a_digest_keeps_no_text_of_what_is_forgotten(engine: Arc<dyn Engine>) {
    let store = Store::on(engine.clone()).unwrap();
    let digest_rows = || {
        let of_day = |day| engine.scan(Space::Day(day), Vec::new()..vec![u8::MAX; 64]).unwrap();
        (1..4).flat_map(of_day).filter(|(key, _)| key.windows(6).any(|part| part == b"digest")).count()
    };
    write(&store, 1, 0, &three_days("disk")).unwrap();
    write(&store, 2, 0, &three_days("private")[250..]).unwrap();
    digest(&store, &AT_ONCE);
    assert!(digest_rows() > 0);
    store.forget_source(source(2)).unwrap();
    assert_eq!(digest_rows(), 0);

    digest(&store, &AT_ONCE);
    assert!(digest_rows() > 0);
    store.forget_owners(&[Owner::Run("run".into())]).unwrap();
    assert_eq!(digest_rows(), 0);
}
