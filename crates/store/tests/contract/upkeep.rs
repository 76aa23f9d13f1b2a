//! What expiry and a repair leave of the directory and the sources.

use std::sync::Arc;

use logvane_model::{Owner, Time};
use logvane_store::{
    Engine, FactKey, Pin, Progress, Source, Store,
    engine::{Row, Space, prefix_range},
    repair::{self, Finding},
};

use super::fixtures::*;

fn by(process: &'static str, day: i64) -> [Line; 1] {
    let mut line = Line::new("run", "1", day * DAY, format!("{process} on {day}"));
    line.origin.process = process;
    [line]
}

fn delete_facts(engine: &Arc<dyn Engine>, kind: &str) {
    let rows = engine.scan(Space::Catalog, prefix_range(kind.as_bytes())).unwrap();
    engine.delete(Space::Catalog, rows.into_iter().map(|(key, _)| key).collect()).unwrap();
}

pub fn processes_and_sources_leave_with_their_last_day(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    let catalog = store.catalog();
    for (number, name) in [(1, "ended"), (2, "lasting"), (3, "read")] {
        catalog.put(&Source { id: source(number), name: name.into(), first_seen: Time::now() }).unwrap();
        catalog
            .put(&Pin { source: source(number), from: 0, settings: logvane_parse::Settings::utc() })
            .unwrap();
        write(&store, number, 0, &by(name, 1)).unwrap();
    }
    write(&store, 2, 1, &by("lasting", 2)).unwrap();
    let cutoff = Time::from_millis(2 * DAY);
    store.expire(cutoff).unwrap();
    store.expire_sources(cutoff, |source| source.name == "read").unwrap();

    assert_eq!(store.processes().unwrap(), ["lasting".into()].into());
    assert_eq!(store.directory(&Owner::Run("run".into())).unwrap().processes, ["lasting".into()].into());
    let is_listed = |number| catalog.get::<Source>(&FactKey::ALL.number(source(number).0)).unwrap().is_some();
    assert_eq!([1, 2, 3].map(is_listed), [false, true, true]);
    assert_eq!(catalog.list::<Pin>(&FactKey::ALL).unwrap().len(), 2);
    assert_eq!(catalog.list::<Progress>(&FactKey::ALL).unwrap().len(), 1);

    write(&store, 1, 1, &by("ended", 2)).unwrap();
    merge(&store);
    assert!(is_listed(1) && store.processes().unwrap().contains("ended"), "it went on after all");
}

pub fn a_process_stays_while_a_day_of_version_0_1_may_hold_it(engine: Arc<dyn Engine>) {
    let store = Store::on(engine.clone()).unwrap();
    write(&store, 1, 0, &[by("old", 1), by("old", 2)].concat()).unwrap();
    delete_facts(&engine, "process-day/");
    write(&store, 2, 0, &[by("new", 2), by("new", 3)].concat()).unwrap();
    store.expire(Time::from_millis(2 * DAY)).unwrap();
    assert_eq!(store.processes().unwrap().len(), 2);
    store.expire(Time::from_millis(3 * DAY)).unwrap();
    assert_eq!(store.processes().unwrap(), ["new".into()].into());
}

pub fn a_repair_relists_blocks_and_leaves_room_for_a_lost_one(engine: Arc<dyn Engine>) {
    let store = Store::on(engine.clone()).unwrap();
    let lines = Vec::from_iter((0..200).map(|at| Line::new("run", "1", DAY + at, at.to_string())));
    (0..200).step_by(2).for_each(|at| write(&store, 1, at as u64, &lines[at..at + 2]).unwrap());
    let (key, head) = engine.scan(Space::Day(1), vec![0]..vec![0xff; 9]).unwrap().remove(1);
    engine.put(vec![Row { space: Space::Day(1), key, head, body: Some(b"noise".into()) }]).unwrap();
    engine
        .put(vec![Row { space: Space::Catalog, key: b"link/x".into(), head: b"{".into(), body: None }])
        .unwrap();
    ["day/", "owner/", "detail/"].iter().for_each(|kind| delete_facts(&engine, kind));

    let findings = repair::on(engine.clone()).unwrap();
    let (from, to) = (Time::from_millis(DAY + 2), Time::from_millis(DAY + 3));
    let lost =
        Finding::Lost { source: source(1), name: format!("kafka:{}", source(1)), records: 2, from, to };
    assert!(findings.contains(&lost) && findings.contains(&Finding::LostFacts { rows: 1 }), "{findings:?}");
    assert_eq!(findings.last(), Some(&Finding::Summary { records: 198, lost: 2 }));
    assert_eq!(store.owners_and_links().unwrap().0.len(), 1);
    assert_eq!(repair::on(engine).unwrap(), [Finding::Summary { records: 198, lost: 0 }]);

    (0..2).for_each(|_| merge(&store));
    write(&store, 1, 2, &lines[2..4]).unwrap();
    assert!(all_lines(&store).iter().eq(lines.iter().map(|line| &line.message)));
}

pub fn a_repair_does_not_bring_back_what_was_forgotten(engine: Arc<dyn Engine>) {
    let store = Store::on(engine.clone()).unwrap();
    write(&store, 1, 0, &by("private", 1)).unwrap();
    let (key, head) = engine.scan(Space::Day(1), vec![0]..vec![0xff; 9]).unwrap().remove(0);
    let body = engine.bodies(Space::Day(1), std::slice::from_ref(&key)).unwrap().remove(0);
    store.forget_source(source(1)).unwrap();
    // As a server leaves it that dies between a merge and its look at the removals.
    engine.put(vec![Row { space: Space::Day(1), key, head, body }]).unwrap();
    assert_eq!(repair::on(engine.clone()).unwrap(), [Finding::Summary { records: 0, lost: 0 }]);
    assert_eq!(engine.scan(Space::Day(1), vec![0]..vec![0xff; 9]).unwrap(), []);
}
