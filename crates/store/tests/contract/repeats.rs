//! A process's file and its jar, in any order and with any holes, against a count of their lines.

use std::{collections::BTreeMap, sync::Arc};

use logvane_model::{Order, SourceId};
use logvane_parse::Origin;
use logvane_store::{
    Engine, SourceKind, Store, Writer,
    engine::{Embedded, Row, Space},
};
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

/// 0.1 stored a pulled file beside its jar's lines with no marks. Here its rows are copied in from another store.
pub fn a_file_that_was_pulled_before_there_were_marks_gets_them(engine: Arc<dyn Engine>) {
    let folder = tempfile::tempdir().unwrap();
    let other = Arc::new(Embedded::open(folder.path()).unwrap());
    let line = |process, at| Line {
        origin: Origin { process, ..Origin::default() },
        ..Line::new("run", "1", DAY + at, format!("{at}"))
    };
    let (source, pulled_store) = (SourceKind::Pulled.id(&0), Store::on(other.clone()).unwrap());
    let mut writer = Writer::new(&pulled_store);
    (0..5).for_each(|at| line("east/tm.log", at).append(&mut writer, source, at as u64).unwrap());
    let checkpoint = serde_json::json!({
        "fingerprint": 1, "source": source, "framing": "Lines", "settings": {"timezone": "UTC"},
        "labels": {"name": "", "process": "east/tm.log", "host": "", "container": "", "mdc": []},
        "first_time": "1970-01-02T00:00:00Z", "hashes": [], "is_whole": true,
        "bookmarks": [{
            "source": source, "resume": {"offset": 0, "line": 0, "time": "1970-01-02T00:00:00Z"}, "from": 4, "carried": [],
            "progress": [{"source": source, "from": 0, "next": 5, "days": {"1": 4}}],
        }],
    });
    writer.commit(Some(serde_json::from_str(&checkpoint.to_string()).unwrap())).unwrap();

    write(&Store::on(engine.clone()).unwrap(), 1, 0, &[0, 1, 4].map(|at| line("h:/log/tm.log", at))).unwrap();
    for space in [Space::Catalog, Space::Day(1)] {
        for (key, head) in other.scan(space, vec![0]..vec![0xff; 64]).unwrap() {
            let body = other.bodies(space, std::slice::from_ref(&key)).unwrap().pop().flatten();
            engine.put(vec![Row { space, key, head, body }]).unwrap();
        }
    }
    let store = Store::on(engine).unwrap();
    assert_eq!(all_lines(&store).len(), 8);
    store.mark_earlier_pulls().unwrap();
    assert_eq!(all_lines(&store), ["0", "1", "2", "3", "4"]);
}
