//! The store's contract, on the embedded engine.

#[macro_use]
mod contract;
mod damage;

use std::{path::Path, sync::Arc};

use contract::fixtures::{DAY, Line, all_lines, write};
use logvane_model::Time;
use logvane_store::{
    Engine, Store, StoreError,
    engine::{Embedded, Row, Space},
};
use rand::{Rng, SeedableRng, distr::Alphanumeric, rngs::StdRng};
use tempfile::TempDir;

fn with_engine(test: fn(Arc<dyn Engine>)) {
    let folder = TempDir::new().unwrap();
    test(Arc::new(Embedded::open(folder.path()).unwrap()));
}

contract_tests!(with_engine);

fn bytes_under(path: &Path) -> u64 {
    let size = |entry: std::fs::DirEntry| match entry.metadata().unwrap() {
        metadata if metadata.is_dir() => bytes_under(&entry.path()),
        metadata => metadata.len(),
    };
    std::fs::read_dir(path).unwrap().flatten().map(size).sum()
}

/// About 3 MB that do not compress.
fn noise(run: &'static str, time: i64) -> Vec<Line> {
    let mut random = StdRng::seed_from_u64(1);
    let line = |_| {
        Line::new(run, "1", time, String::from_iter((0..4000).map(|_| random.sample(Alphanumeric) as char)))
    };
    (0..1000).map(line).collect()
}

#[test]
fn only_one_process_opens_a_folder_and_the_next_finds_everything() {
    let folder = TempDir::new().unwrap();
    let store = Store::embedded(folder.path()).unwrap();
    write(&store, 1, 0, &[Line::new("run", "1", DAY, "kept")]).unwrap();
    assert!(matches!(Store::embedded(folder.path()), Err(StoreError::Locked(_))));
    drop(store);
    assert_eq!(all_lines(&Store::embedded(folder.path()).unwrap()), ["kept"]);
}

#[test]
fn expiring_and_forgetting_free_the_disk() {
    let removals: [fn(&Store); 3] = [
        |store| store.forget_source(contract::fixtures::source(1)).unwrap(),
        |store| store.expire(Time::from_millis(2 * DAY)).unwrap(),
        |store| store.forget_owners(&[logvane_model::Owner::Run("old".into())]).unwrap(),
    ];
    for remove in removals {
        let folder = TempDir::new().unwrap();
        let store = Store::embedded(folder.path()).unwrap();
        write(&store, 1, 0, &noise("old", DAY)).unwrap();
        write(&store, 2, 0, &[Line::new("new", "1", 2 * DAY, "kept")]).unwrap();
        assert!(bytes_under(folder.path()) > 2_500_000);
        remove(&store);
        drop(store);
        let left = bytes_under(folder.path());
        assert!(left < 200_000, "{left} bytes are left");
        assert_eq!(all_lines(&Store::embedded(folder.path()).unwrap()), ["kept"]);
    }
}

#[test]
fn merging_frees_the_space_of_small_blocks_and_keeps_their_neighbours() {
    let folder = TempDir::new().unwrap();
    let (store, lines) = (Store::embedded(folder.path()).unwrap(), noise("run", DAY));
    write(&store, 2, 0, &[Line::new("neighbour", "1", DAY + 1, "kept")]).unwrap();
    lines.chunks(20).zip((0..).step_by(20)).for_each(|(chunk, from)| write(&store, 1, from, chunk).unwrap());
    let unmerged = bytes_under(folder.path());
    (0..2).for_each(|_| contract::fixtures::merge(&store));
    assert!(bytes_under(folder.path()) < unmerged / 10 * 11);
    let stored = all_lines(&store);
    assert!(stored.iter().eq(lines.iter().map(|line| &line.message).chain([&"kept".into()])));
}

#[test]
fn a_file_of_bodies_that_is_gone_is_said_at_once_and_in_counts() {
    let folder = TempDir::new().unwrap();
    write(&Store::embedded(folder.path()).unwrap(), 1, 0, &[Line::new("run", "1", DAY, "lost")]).unwrap();
    std::fs::remove_file(folder.path().join("store/blocks/000000")).unwrap();
    let store = Store::embedded(folder.path()).unwrap();
    assert!(store.damage().unwrap().contains("blocks/000000 is missing"));
    write(&store, 1, 1, &[Line::new("run", "1", DAY, "lost")]).unwrap();
    let all = contract::fixtures::everything(&store);
    let found = store.page(&all, Default::default(), None, 10).unwrap();
    assert_eq!((found.hits.len(), found.notices.len()), (1, 1), "the old row must not lead to the new body");
    let tally = store.tally(&all, None, 0).unwrap();
    assert_eq!((tally.total().total(), tally.notices), (1, found.notices));
}

#[test]
fn a_day_costs_no_file_and_few_bytes() {
    let folder = TempDir::new().unwrap();
    let store = Store::embedded(folder.path()).unwrap();
    let files = damage::files_under(folder.path()).len();
    write(&store, 1, 0, &Vec::from_iter((0..900).map(|day| Line::new("run", "1", day * DAY, "x")))).unwrap();
    drop(store);
    assert!(damage::files_under(folder.path()).len() < files + 10);
    assert!(bytes_under(folder.path()) < 2_000_000);
    let store = Store::embedded(folder.path()).unwrap();
    assert_eq!(all_lines(&store).len(), 900);
    store.expire(Time::from_millis(899 * DAY)).unwrap();
    assert_eq!(all_lines(&store).len(), 1);
    assert!(bytes_under(folder.path()) < 300_000);
}

#[test]
fn a_fact_that_is_written_again_and_again_takes_no_more_room() {
    let folder = TempDir::new().unwrap();
    let engine = Embedded::open(folder.path()).unwrap();
    for round in 0..200 {
        engine
            .put(vec![Row { space: Space::Catalog, key: vec![1], head: vec![round; 50_000], body: None }])
            .unwrap();
        assert!(bytes_under(folder.path()) < 3_000_000);
    }
    drop(engine);
    assert_eq!(
        Embedded::open(folder.path()).unwrap().head(Space::Catalog, &[1]).unwrap(),
        Some(vec![199; 50_000])
    );
}

#[test]
fn deleting_many_rows_leaves_the_rest_also_after_a_restart() {
    let (folder, space) = (TempDir::new().unwrap(), Space::Day(1));
    let keys: Vec<Vec<u8>> = (0..10_000_u16).map(|number| number.to_be_bytes().into()).collect();
    let engine = Embedded::open(folder.path()).unwrap();
    let row = |key: &Vec<u8>| Row { space, key: key.clone(), head: vec![1], body: Some(key.clone()) };
    engine.put(keys.iter().map(row).collect()).unwrap();
    engine.delete(space, keys[1..].into()).unwrap();
    drop(engine);
    let engine = Embedded::open(folder.path()).unwrap();
    assert_eq!(engine.scan(space, vec![0]..vec![0xff]).unwrap(), [(keys[0].clone(), vec![1])]);
    assert_eq!(engine.bodies(space, &keys[..2]).unwrap(), [Some(keys[0].clone()), None]);
}
