use std::sync::Arc;

use logvane_model::{Level, Owner, Place, Record, SourceId, Stream, Time, query};
use logvane_parse::{Event, Origin, Site};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use super::chunks::altered;
use crate::{BlockBuilder, Matcher, Rows, block::Block};

const FRAGMENTS: [&str; 9] = ["", " ", "took ", " 订单", "-", "\0", "K", "\n\tat a.B.c(B.java:", "é"];

fn variable(random: &mut StdRng, kind: u32, row: u64) -> String {
    match kind {
        0 => random.random_range(0..1000).to_string(),
        1 => format!("{:03}", random.random_range(0..1000)),
        2 => format!("{:016x}", random.random::<u64>()),
        3 => format!("1{:04x}", random.random::<u16>()),
        4 => format!("{:X}", random.random::<u32>()),
        5 => (random.random::<u64>() >> random.random_range(0..64)).to_string(),
        6 => (1_700_000_000_000 + row * 7 - random.random_range(0..20)).to_string(),
        7 => (*["0", "00", "7", "07"].choose(random).unwrap()).into(),
        8 => (*["0", "9999999999999999999"].choose(random).unwrap()).into(),
        _ => "log4j".into(),
    }
}

fn builder(seed: u64) -> BlockBuilder {
    let random = &mut StdRng::seed_from_u64(seed);
    let part = |random: &mut StdRng| (*FRAGMENTS.choose(random).unwrap(), random.random_range(0..10));
    let templates: Vec<Vec<_>> = (0..random.random_range(1..12))
        .map(|_| (0..random.random_range(0..5)).map(|_| part(random)).collect())
        .collect();
    let stream = Stream { owner: Owner::Run("run".into()), place: Place::Nowhere };
    let (mut builder, mut position) = (BlockBuilder::new(Arc::new(stream), SourceId(1)), 0);
    for row in 0..*[1, 9, 60, 700].choose(random).unwrap() {
        let parts = templates.choose(random).unwrap().iter();
        let message: String =
            parts.map(|(text, kind)| format!("{text}{}", variable(random, *kind, row))).collect();
        let event = Event {
            site: Site { level: Level::ALL.choose(random).copied(), logger: "a.B", line: None },
            origin: Origin { subtask: Some(random.random_range(0..300)), ..Origin::default() },
            message: &message,
            ..Event::default()
        };
        position += 1 << random.random_range(0..40);
        builder.push(Time::from_millis(1000 + row as i64 - random.random_range(0..3)), position, &event);
    }
    builder
}

fn records(rows: &Rows) -> Vec<Record> {
    rows.records(0..rows.len()).unwrap()
}

#[test]
fn a_body_gives_back_exactly_what_went_in() {
    let mut templates = 0;
    for seed in 0..200 {
        let block = Block::seal(builder(seed)).unwrap();
        let (built, decoded) = (builder(seed).finish(), Rows::decode(block.body.clone()).unwrap());
        assert_eq!(records(&decoded), records(&built), "seed {seed}");
        templates += decoded.templates.len();
        let received = Block::from_body(block.body).unwrap();
        assert_eq!((received.key, received.summary), (block.key, block.summary), "seed {seed}");
    }
    assert!(templates > 300, "only {templates} templates were tried");
}

#[test]
fn any_changed_or_missing_byte_is_noticed() {
    let body =
        (0..).map(|seed| Block::seal(builder(seed)).unwrap().body).find(|body| body.len() > 500).unwrap();
    for at in 0..body.len() {
        let mut changed = body.clone();
        changed[at] ^= 1 << (at % 8);
        assert!(Rows::decode(changed).is_err() && Rows::decode(body[..at].into()).is_err(), "byte {at}");
    }
}

#[test]
fn damage_behind_a_good_checksum_never_panics() {
    let searches = ["took", "1a2b3", "7", r"/\d-/", "exception:x OR has:stack", "subtask:1 level:warn"];
    let matchers = searches.map(|text| Matcher::new(&query::parse(text).unwrap()).unwrap());
    let (random, mut accepted) = (&mut StdRng::seed_from_u64(1), 0);
    for seed in 0..40 {
        let body = Block::seal(builder(seed)).unwrap().body;
        for _ in 0..60 {
            let body = altered(body.clone(), |areas| {
                let bytes = &mut *areas[*[0, 0, 0, 1, 2, 3].choose(random).unwrap()];
                let at = random.random_range(0..=bytes.len());
                let new = [vec![], vec![0], vec![random.random()], vec![0xff; 9]].choose(random).cloned();
                bytes.splice(at..bytes.len().min(at + 1), new.unwrap());
            });
            if let Ok(rows) = Rows::decode(body.clone()) {
                matchers.iter().for_each(|matcher| drop(matcher.filter(&rows, (0..rows.len()).collect())));
                drop(rows.records(0..rows.len()));
            }
            if let Ok(block) = Block::from_body(body) {
                records(&Rows::decode(block.body).unwrap());
                accepted += 1;
            }
        }
    }
    assert!(accepted > 0, "no damage reached past the layout");
}
