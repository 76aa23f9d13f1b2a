//! A process's file and its jar, in any order and with any holes, against a count of their lines.

use std::{collections::BTreeMap, sync::Arc};

use logvane_model::{Order, SourceId};
use logvane_parse::Origin;
use logvane_store::{Engine, SourceKind, Store, Writer};
use rand::{Rng, SeedableRng, rngs::StdRng};

use super::fixtures::*;

const LINES: usize = 300;

struct Route {
    source: SourceId,
    lines: Vec<Line>,
    stored: usize,
}

impl Route {
    /// Stores some more, and some of the last again.
    fn advance(&mut self, store: &Store, random: &mut StdRng) {
        let from = self.stored.saturating_sub(random.random_range(0..20));
        self.stored = self.lines.len().min(self.stored + random.random_range(1..60));
        let mut writer = Writer::new(store);
        writer.begin(self.source, from as u64);
        for position in from..self.stored {
            self.lines[position].append(&mut writer, self.source, position as u64).unwrap();
        }
        writer.commit(None).unwrap();
    }

    fn counts(&self) -> BTreeMap<(i64, String), u64> {
        counted(self.lines[..self.stored].iter().map(|line| (line.time, line.message.clone())))
    }
}

fn counted(lines: impl Iterator<Item = (i64, String)>) -> BTreeMap<(i64, String), u64> {
    let mut counts = BTreeMap::new();
    lines.for_each(|line| *counts.entry(line).or_default() += 1);
    counts
}

pub fn a_line_by_two_routes_is_read_as_often_as_either_has_it(engine: Arc<dyn Engine>) {
    let (store, random) = (Store::on(engine).unwrap(), &mut StdRng::seed_from_u64(1));
    let mut expected = BTreeMap::new();
    for (round, names) in
        [["a.log", "h:/log/a.log"], ["east/b.log", "b"], ["c.log", "c.log"]].into_iter().enumerate()
    {
        let route = |kind: SourceKind| Route { source: kind.id(&round), lines: Vec::new(), stored: 0 };
        let mut routes = [route(SourceKind::File), route(SourceKind::Kafka)];
        // Each round goes over a midnight, and equal lines often share a millisecond.
        let (mut time, mut is_dropping) = ((round as i64 + 1) * DAY - 10_000, false);
        for _ in 0..LINES {
            time += [0, 0, 1, 300][random.random_range(0..4)];
            is_dropping ^= random.random_ratio(1, if is_dropping { 10 } else { 40 });
            let (node, text) =
                (["1", "2"][random.random_range(0..2)], format!("said {}", random.random_range(0..3)));
            let line = |run, process| Line {
                origin: Origin { process, ..Origin::default() },
                ..Line::new(run, node, time, &text)
            };
            routes[0].lines.push(line("unplaced", names[0]));
            routes[1].lines.extend((!is_dropping).then(|| line("run", names[1])));
        }
        while routes.iter().any(|route| route.stored < route.lines.len()) {
            routes[random.random_range(0..2)].advance(&store, random);
            if random.random_ratio(1, 3) {
                store.merge(&AT_ONCE, || false).unwrap();
            }
            for (line, count) in routes.iter().flat_map(Route::counts) {
                expected.entry(line).and_modify(|most| *most = count.max(*most)).or_insert(count);
            }
            let found = read_all(&store, &everything(&store), Order::Asc, 1000);
            assert_eq!(count(&store, &everything(&store)), found.len());
            assert_eq!(
                counted(found.into_iter().map(|record| (record.time.millis(), record.message))),
                expected
            );
        }
    }
}
