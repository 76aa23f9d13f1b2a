//! Random searches, each written twice: as text for the store, and as a plain test of one line.

use std::sync::Arc;

use logvane_model::{Level, Order, query};
use logvane_parse::Origin;
use logvane_store::{Engine, Matcher, Search, Store};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::fixtures::*;

const WORDS: [&str; 16] = [
    "id=7f3a9",
    "0042",
    "Timeout",
    "timeout",
    "kafka",
    "took 12 ms",
    "took 7 s",
    "订单",
    "支付失败",
    "ÉCHEC",
    "a.b(c)",
    "\"quoted\"",
    "aaa",
    "\n",
    "x\\y",
    "",
];
const TRACE: &str = "\njava.io.IOException: disk\n\tat demo.A.run(A.java:1)\nCaused by: demo.QuotaException: full\n\tat demo.B.go(B.java:2)";
const LOGGERS: [&str; 4] = ["org.apache.kafka.Producer", "org.apache.kafkaesque.Trial", "demo.Job$Parse", ""];
const THREADS: [&str; 4] = ["main", "pool-1-thread-1", "pool-10-thread-1", "domain"];

type Naive = Box<dyn Fn(&Line) -> bool>;
type Fixed = fn(&Line) -> bool;

fn line(random: &mut StdRng, position: i64) -> Line {
    let words: Vec<_> = (0..random.random_range(0..5)).map(|_| *WORDS.choose(random).unwrap()).collect();
    let message =
        words.join([" ", ""].choose(random).unwrap()) + if random.random_ratio(1, 8) { TRACE } else { "" };
    Line {
        level: Level::ALL.choose(random).copied().filter(|_| random.random_ratio(9, 10)),
        logger: LOGGERS.choose(random).unwrap(),
        origin: Origin {
            thread: THREADS.choose(random).unwrap(),
            subtask: random.random_range(0..4_u32).checked_sub(1),
            mdc: [vec![], vec![("order", "7")], vec![("user", "7"), ("order", "77")]]
                .choose(random)
                .unwrap()
                .clone(),
            ..Origin::default()
        },
        ..Line::new("run", ["1", "2"].choose(random).unwrap(), DAY + position, message)
    }
}

fn term(random: &mut StdRng, lines: &[Line]) -> (String, Naive) {
    let fixed: [(&str, Fixed); 16] = [
        ("level:>=warn", |line| line.level >= Some(Level::Warn)),
        ("level:<info", |line| matches!(line.level, Some(Level::Trace | Level::Debug))),
        ("level:error", |line| line.level == Some(Level::Error)),
        ("subtask:0", |line| line.origin.subtask == Some(0)),
        ("subtask:<=1", |line| matches!(line.origin.subtask, Some(0 | 1))),
        ("logger:org.apache.kafka.*", |line| line.logger == LOGGERS[0]),
        ("logger:parse", |line| line.logger == LOGGERS[2]),
        ("logger:*", |line| !line.logger.is_empty()),
        ("thread:main", |line| line.origin.thread == "main"),
        ("thread:pool-1", |line| line.origin.thread == "pool-1-thread-1"),
        ("mdc.order:7", |line| line.origin.mdc == [("order", "7")]),
        ("has:stack", |line| line.message.ends_with(TRACE)),
        ("exception:QuotaException", |line| line.message.ends_with(TRACE)),
        ("exception:Quota", |_| false),
        (r"/TOOK \d+ ms/", |line| line.message.contains("took 12 ms")),
        ("/^kafka$/", |line| line.message.split('\n').any(|part| part == "kafka")),
    ];
    if random.random() {
        let (text, test) = *fixed.choose(random).unwrap();
        return (text.into(), Box::new(test));
    }
    // A piece of two neighbours joined can span them, which must not match.
    let at = random.random_range(1..lines.len());
    let chars: Vec<_> = lines[at - 1].message.chars().chain(lines[at].message.chars()).collect();
    let piece: String =
        chars.iter().skip(random.random_range(0..=chars.len())).take(random.random_range(1..9)).collect();
    let piece = if random.random() { piece.to_uppercase() } else { piece };
    let (text, wanted) =
        (format!("\"{}\"", piece.replace('\\', "\\\\").replace('"', "\\\"")), piece.to_lowercase());
    (text, Box::new(move |line| line.message.to_lowercase().contains(&wanted)))
}

fn search(random: &mut StdRng, lines: &[Line], depth: u32) -> (String, Naive) {
    if depth == 0 {
        return term(random, lines);
    }
    let ((a, is_a), (b, is_b)) = (search(random, lines, depth - 1), search(random, lines, depth - 1));
    match random.random_range(0..4) {
        0 => (format!("({a} {b})"), Box::new(move |line| is_a(line) && is_b(line))),
        1 => (format!("({a} OR {b})"), Box::new(move |line| is_a(line) || is_b(line))),
        2 => (format!("-({a})"), Box::new(move |line| !is_a(line))),
        _ => (a, is_a),
    }
}

pub fn search_gives_what_a_naive_scan_gives(engine: Arc<dyn Engine>) {
    let (store, mut random) = (Store::on(engine).unwrap(), StdRng::seed_from_u64(7));
    let lines: Vec<_> = (0..300).map(|position| line(&mut random, position)).collect();
    // Tiny blocks are often settled by their summaries, and large ones never.
    for (from, to) in [(0, 1), (1, 2), (2, 4), (4, 7), (7, 40), (30, 300)] {
        write(&store, 1, from as u64, &lines[from..to]).unwrap();
    }
    let (all, mut partial_results) = (everything(&store), 0);
    for round in 0..400 {
        let (text, naive) = search(&mut random, &lines, round % 4);
        let matcher = Arc::new(Matcher::new(&query::parse(&text).unwrap()).unwrap());
        let search = Search { matcher, ..all.clone() };
        let expected: Vec<u64> =
            (0..).zip(&lines).filter(|(_, line)| naive(line)).map(|(at, _)| at).collect();
        let found = read_all(&store, &search, Order::Desc, 200);
        assert_eq!(Vec::from_iter(found.iter().map(|record| record.id.position)), expected, "{text}");
        assert_eq!(count(&store, &search), expected.len(), "{text}");
        partial_results += usize::from((1..lines.len()).contains(&expected.len()));
    }
    assert!(partial_results > 200, "only {partial_results} searches told lines apart");
}
