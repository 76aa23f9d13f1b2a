//! Searches over blocks whose messages are stored as templates, against a scan of the plain text.

use std::sync::Arc;

use logvane_model::Order;
use logvane_model::query::{self, Expr};
use logvane_store::{Engine, Matcher, Search, Store};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use regex::{RegexBuilder, escape};

use super::fixtures::*;

fn message(random: &mut StdRng) -> String {
    let (id, number): (u64, u32) = (random.random(), random.random_range(0..1200));
    match random.random_range(0..100) {
        0..15 => format!("Processed order {id:016x} for user {number}, took {} ms", number % 90),
        15..30 => format!("订单{id:016x}已支付，金额 {number}.{:02} 元", number % 100),
        30..40 => format!("{number}"),
        40..50 => format!("task{number}k on container_{:06}_{:X} ÉCHEC", number, id as u32),
        // The Kelvin sign and the long s, which are `k` and `s` in another case.
        50..60 => format!("heated to {number}\u{212a}, \u{17f}{number} tas\u{212a}{number}"),
        60..70 => format!("cooled to {number}K, s{number} Σ{number}ς"),
        70..80 => format!("id=1{:04x}/log4j\n\tat demo.A.run(A.java:{})", id as u16, number % 3),
        80..90 => format!("{{\"a\":{number},\"b\":\"{id}\"}}"),
        _ => format!("{} rare {number} Timeout", "x-".repeat(number as usize % 40)),
    }
}

fn recased(random: &mut StdRng, text: String) -> String {
    match random.random_range(0..5) {
        0 => text.to_uppercase(),
        1 => text.replace(['k', 'K'], "\u{212a}").replace('s', "\u{17f}"),
        2 => text.replace('\u{212a}', "k").replace('\u{17f}', "S"),
        _ => text,
    }
}

fn piece(random: &mut StdRng, message: &str) -> String {
    let start = random.random_range(0..message.chars().count());
    let longest = *[3, 8, 30].choose(random).unwrap();
    let piece = message.chars().skip(start).take(random.random_range(1..=longest)).collect();
    recased(random, piece)
}

pub fn the_skip_never_hides_a_match(engine: Arc<dyn Engine>) {
    let (store, random) = (Store::on(engine).unwrap(), &mut StdRng::seed_from_u64(11));
    let lines: Vec<_> = (0..400).map(|at| Line::new("run", "1", DAY + at, message(random))).collect();
    write(&store, 1, 0, &lines[..300]).unwrap();
    write(&store, 1, 300, &lines[300..]).unwrap();
    let (all, mut with_hits) = (everything(&store), 0);
    for round in 0..1500 {
        let message = &lines.choose(random).unwrap().message;
        let text = piece(random, message);
        let [a, b] = [escape(&text), escape(&piece(random, message))];
        let source = match round % 12 {
            0 => format!("{a}.*{b}"),
            1 => format!("{a}|{b}"),
            2 => format!("^{a}"),
            3 => format!(r"({a})+\d?(?:{b})?\b"),
            4 => format!("(?-i:{a})[a-f]*"),
            _ => a.clone(),
        };
        let expr = if source == a {
            Expr::Text(text)
        } else {
            Expr::Regex(query::Regex { source: source.clone(), start: 0 })
        };
        let naive = RegexBuilder::new(&source).case_insensitive(true).multi_line(true).build().unwrap();
        let expected: Vec<_> =
            lines.iter().map(|line| &line.message).filter(|text| naive.is_match(text)).collect();
        let search = Search { matcher: Arc::new(Matcher::new(&expr).unwrap()), ..all.clone() };
        let found = read_all(&store, &search, Order::Asc, 1000);
        assert_eq!(Vec::from_iter(found.iter().map(|record| &record.message)), expected, "{source}");
        with_hits += usize::from(!expected.is_empty());
    }
    assert!(with_hits > 1000, "only {with_hits} searches found anything");
}
