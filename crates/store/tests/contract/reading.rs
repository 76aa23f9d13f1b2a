//! How much a search reads, and the ways to stream it and to stop it.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use logvane_model::{Level, LevelCounts, Order, Owner, Time, query};
use logvane_parse::wording::wording_of;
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

pub fn wordings_count_each_line_once_though_a_merge_interrupts_them(engine: Arc<dyn Engine>) {
    let store = Arc::new(Store::on(engine).unwrap());
    let lines: Vec<_> =
        (0..120).map(|at| Line::new("run", "1", DAY + at, format!("big {}", "x".repeat(300_000)))).collect();
    (0..120).for_each(|at| write(&*store, 1, at as u64, &lines[at..=at]).unwrap());
    // It is asked before the listing and before each fetch, so the fourth time is after the first wave.
    let (asked, merging) = (AtomicUsize::new(0), store.clone());
    let cancel = Cancel::when(move || {
        if asked.fetch_add(1, Ordering::SeqCst) == 3 {
            (0..2).for_each(|_| merge(&merging));
        }
        false
    });
    let found = store.wordings(&Search { cancel, ..everything(&store) }, &Search::ALL_TIME, 0).unwrap();
    let counts: Vec<_> =
        found.usages.iter().map(|((_, text), usage)| (&**text, usage.levels.total())).collect();
    assert_eq!((counts, found.notices), (vec![("big <#>", 120)], vec![]));
}

pub fn a_wordings_count_is_that_of_its_search(engine: Arc<dyn Engine>) {
    let (store, random) = (Store::on(engine).unwrap(), &mut StdRng::seed_from_u64(9));
    // Common messages get templates, and rare ones stay plain text.
    let message = |at: i64| match random.random_range(0..100) {
        0 => format!("took {at} ms\n\tat a.B{}", "c".repeat(at as usize % 9)),
        1..40 => format!("took {at}.{}  ms", at % 7),
        40..42 => "took no ms".into(),
        _ => format!("订单E-{at}已付 \"{:x}\"", at * 77),
    };
    let lines: Vec<_> =
        (0..2400).map(message).zip(0..).map(|(text, at)| Line::new("run", "1", DAY + at, text)).collect();
    write(&store, 1, 0, &lines).unwrap();
    let span = Time::from_millis(DAY)..Time::from_millis(DAY + 2400);
    let found = store.wordings(&everything(&store), &span, 0).unwrap().usages;
    assert!(found.len() > 3);
    for ((_, wording), usage) in &found {
        let expected = lines.iter().filter(|line| wording_of(&line.message) == **wording);
        let mut sparkline = [0; 24];
        expected.for_each(|line| sparkline[(line.time - DAY) as usize / 100] += 1);
        assert_eq!(usage.sparkline, sparkline, "{wording}");
        assert_eq!(
            count(&store, &searching(&store, &query::pattern_term(wording))) as u64,
            usage.levels.total()
        );
    }
    let took = lines.iter().filter(|line| line.message.starts_with("took")).count();
    assert_eq!(count(&store, &searching(&store, "pattern:\"took <*> ms\"")), took);
    assert_eq!(count(&store, &searching(&store, "-pattern:\"took <*> ms\"")), lines.len() - took);
}

pub fn a_search_that_pauses_misses_and_repeats_nothing(engine: Arc<dyn Engine>) {
    let (store, random) = (Store::on(engine).unwrap(), &mut StdRng::seed_from_u64(4));
    // Blocks overlap in time, share milliseconds, span three days, and are large enough for several waves.
    for block in 0..60 {
        let line = |_| {
            let time = DAY * (1 + block / 20) + block % 20 * 10 + random.random_range(0..25);
            let text = if random.random_ratio(1, 6) { "needle" } else { "hay" };
            Line::new(
                "run",
                ["1", "2", "3"][block as usize % 3],
                time,
                format!("{text} {}", "x".repeat(30_000)),
            )
        };
        write(&store, 1, block as u64 * 10, &Vec::from_iter((0..10).map(line))).unwrap();
    }
    let search = searching(&store, "needle");
    let expected = read_all(&store, &search, Order::Asc, 1000);
    for (order, limit) in [(Order::Asc, 1000), (Order::Desc, 1000), (Order::Asc, 7), (Order::Desc, 7)] {
        let (records, pauses) = read_impatiently(&store, &search, order, limit);
        assert!(records == expected && pauses >= 2, "{order:?} in pages of {limit}, with {pauses} pauses");
    }
}

pub fn any_search_can_be_cancelled(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    write(&store, 1, 0, &[Line::new("run", "1", DAY, "text")]).unwrap();
    let search = Search { cancel: Cancel::when(|| true), ..everything(&store) };
    assert!(matches!(store.page(&search, Order::Desc, None, 1), Err(StoreError::Cancelled)));
    assert!(matches!(store.tally(&search, None, 1), Err(StoreError::Cancelled)));
    assert!(matches!(store.wordings(&search, &Search::ALL_TIME, 1), Err(StoreError::Cancelled)));
}
