//! How much a search reads, and the ways to stream it and to stop it.

use std::{
    collections::BTreeMap,
    ops::ControlFlow,
    sync::{Arc, atomic::Ordering},
};

use logvane_model::{Level, LevelCounts, Order, Owner, Time, query};
use logvane_store::{Cancel, Engine, Matcher, OwnerScope, Search, Store, StoreError};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::{faults::Faulty, fixtures::*};

fn one_node(store: &Store) -> Search {
    Search::of(vec![OwnerScope::of(&store.directory(&Owner::Run("run".into())).unwrap(), |_| true)])
}

fn searching(store: &Store, text: &str) -> Search {
    Search { matcher: Arc::new(Matcher::new(&query::parse(text).unwrap()).unwrap()), ..everything(store) }
}

pub fn a_newest_page_lists_little_of_a_long_history(engine: Arc<dyn Engine>) {
    let (faulty, random) = (Faulty::around(engine), &mut StdRng::seed_from_u64(3));
    let store = Store::on(faulty.clone()).unwrap();
    // Times step back and repeat, so blocks reach across the end of each listing.
    let mut line =
        |at: i64| Line::new("run", "1", DAY + 50 + at / 4 - random.random_range(0..9), at.to_string());
    let mut lines: Vec<_> = (0..900).map(&mut line).collect();
    (0..897).step_by(3).for_each(|at| write(&store, 1, at as u64, &lines[at..at + 6]).unwrap());
    lines.sort_by_key(|line| line.time);

    let search = one_node(&store);
    assert_eq!(store.page(&search, Order::Desc, None, 10).unwrap().hits.len(), 10);
    assert!((1..50).contains(&faulty.blocks_listed.load(Ordering::Relaxed)));
    for page_size in [70, 1000] {
        let records = read_all(&store, &search, Order::Desc, page_size);
        assert!(records.iter().map(|record| &record.message).eq(lines.iter().map(|line| &line.message)));
    }
}

pub fn summaries_answer_histograms_and_stack_counts(engine: Arc<dyn Engine>) {
    let (faulty, random) = (Faulty::around(engine), &mut StdRng::seed_from_u64(5));
    let store = Store::on(faulty.clone()).unwrap();
    let line = |at: i64| Line {
        level: *[Some(Level::Info), Some(Level::Error), None].choose(random).unwrap(),
        ..Line::new(
            "run",
            "1",
            DAY + 7777 + at * 40 - at % 3 * 900,
            ["ok", "x\n\tat a.B.c(B.java)"][at as usize % 2],
        )
    };
    let lines: Vec<_> = (0..4000).map(line).collect();
    write(&store, 1, 0, &lines).unwrap();

    type Naive = fn(&Line) -> bool;
    let cases: [(&str, i64, Naive, bool); 6] = [
        ("", 10_000, |_| true, false),
        ("level:error", 5000, |line| line.level == Some(Level::Error), false),
        ("has:stack", DAY, |line| line.message != "ok", false),
        ("exception:Any -has:stack", 1000, |_| false, false),
        ("has:stack", 10_000, |line| line.message != "ok", true),
        ("", 2000, |_| true, true),
    ];
    for (text, step, naive, opens_the_block) in cases {
        let mut expected: BTreeMap<Time, LevelCounts> = BTreeMap::new();
        for line in lines.iter().filter(|line| naive(line)) {
            *expected.entry(Time::from_millis(line.time / step * step)).or_default().of_mut(line.level) += 1;
        }
        *faulty.before_bodies.lock() = Some(Box::new(|| ()));
        assert_eq!(store.tally(&searching(&store, text), Some(step), 0).unwrap().by_time, expected, "{text}");
        assert_eq!(faulty.before_bodies.lock().is_none(), opens_the_block, "{text} in steps of {step}");
    }
}

pub fn a_cause_without_frames_is_an_exception(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    let texts = ["Caused by: demo.QuotaException: full", "failed\n\tSuppressed: demo.QuotaException", "fine"];
    write(&store, 1, 0, &texts.map(|text| Line::new("run", "1", DAY, text))).unwrap();
    assert_eq!(
        ["exception:QuotaException", "has:stack"].map(|text| count(&store, &searching(&store, text))),
        [2, 0]
    );
}

pub fn a_visit_sees_each_hit_once_though_a_merge_interrupts_it(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    let lines: Vec<_> = (0..40).map(|at| Line::new("run", "1", DAY + at, "x".repeat(300_000))).collect();
    (0..40).for_each(|at| write(&store, 1, at as u64, &lines[at..=at]).unwrap());
    let mut positions = Vec::new();
    let notices = store.visit(&everything(&store), |hits| {
        if positions.is_empty() {
            (0..2).for_each(|_| merge(&store));
        }
        positions.extend(hits.iter().map(|hit| hit.record.id.position));
        ControlFlow::Continue(())
    });
    positions.sort_unstable();
    assert_eq!((notices.unwrap(), positions), (vec![], Vec::from_iter(0..40)));

    let mut calls = 0;
    let stop = |_| {
        calls += 1;
        ControlFlow::Break(())
    };
    store.visit(&everything(&store), stop).unwrap();
    assert_eq!(calls, 1);
}

pub fn any_search_can_be_cancelled(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    write(&store, 1, 0, &[Line::new("run", "1", DAY, "text")]).unwrap();
    let search = Search { cancel: Cancel::when(|| true), ..everything(&store) };
    assert!(matches!(store.page(&search, Order::Desc, None, 1), Err(StoreError::Cancelled)));
    assert!(matches!(store.tally(&search, None, 1), Err(StoreError::Cancelled)));
    assert!(matches!(store.visit(&search, |_| ControlFlow::Continue(())), Err(StoreError::Cancelled)));
}
