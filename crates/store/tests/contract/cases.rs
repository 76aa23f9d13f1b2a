use std::sync::Arc;

use logvane_model::{Notice, Order, Owner, Place, SourceId, Time, limits};
use logvane_store::{
    Batch, Destination, Engine, FileCheckpoint, Result, Store, StoreError,
    engine::{Entry, Row, Space, prefix_range},
};
use parking_lot::Mutex;

use super::{faults::Faulty, fixtures::*};

fn numbered(run: &'static str, node: &'static str, numbers: std::ops::Range<i64>) -> Vec<Line> {
    numbers.map(|number| Line::new(run, node, DAY + number, number.to_string())).collect()
}

fn messages(lines: &[Line]) -> Vec<String> {
    lines.iter().map(|line| line.message.clone()).collect()
}

fn blocks(engine: &Arc<dyn Engine>) -> Vec<Entry> {
    engine.scan(Space::Day(1), vec![0]..vec![0xff; 9]).unwrap()
}

pub fn engine_orders_overwrites_and_deletes_rows(engine: Arc<dyn Engine>) {
    let row = |key: &[u8], head: &str| Row {
        space: Space::Day(1),
        key: key.into(),
        head: head.into(),
        body: Some(key.into()),
    };
    engine.put(vec![row(&[2], "old"), row(&[1, 0xff], "b"), row(&[1], "a"), row(&[3], "out")]).unwrap();
    engine.put(vec![row(&[2], "c")]).unwrap();
    let heads = |keys| {
        engine.scan(Space::Day(1), keys).unwrap().into_iter().flat_map(|(_, head)| head).collect::<Vec<_>>()
    };
    assert_eq!(heads(vec![1]..vec![3]), b"abc");
    assert_eq!(heads(vec![1]..vec![1]), b"");
    let last = |limit| engine.scan_back(Space::Day(1), vec![0]..vec![2, 0], limit).unwrap().into_iter();
    assert_eq!(
        [2, 9].map(|limit| Vec::from_iter(last(limit).flat_map(|(_, head)| head))),
        [&b"cb"[..], b"cba"]
    );
    assert_eq!(engine.head(Space::Catalog, &[1]).unwrap(), None);

    engine.delete(Space::Day(1), vec![vec![1], vec![9]]).unwrap();
    assert_eq!(heads(vec![1]..vec![3]), b"bc");
    assert_eq!(
        engine.bodies(Space::Day(1), &[vec![3], vec![1], vec![2]]).unwrap(),
        [Some(vec![3]), None, Some(vec![2])]
    );
}

pub fn many_ranges_scan_as_each_does_alone(engine: Arc<dyn Engine>) {
    // Most prefixes have a row or two, some none, and some more than is read ahead.
    let rows_under = |prefix: u8| [0, 1, 2, 1, 31, 1, 32, 0, 33, 1, 250][usize::from(prefix % 11)];
    let keys = (0..200).flat_map(|prefix| (0..rows_under(prefix)).map(move |row| vec![prefix, row]));
    engine
        .put(keys.map(|key| Row { space: Space::Day(1), head: key.clone(), key, body: None }).collect())
        .unwrap();
    let every = |step| Vec::from_iter((0..210).step_by(step));
    for prefixes in [vec![], vec![10], vec![4, 4, 10, 10], every(1), every(2), every(11), every(37)] {
        let ranges = Vec::from_iter(prefixes.iter().map(|prefix| prefix_range(&[*prefix])));
        let alone = ranges.iter().map(|keys| engine.scan(Space::Day(1), keys.clone()).unwrap());
        assert!(engine.scan_each(Space::Day(1), &ranges).unwrap() == Vec::from_iter(alone), "{prefixes:?}");
    }
}

pub fn a_replay_adds_nothing(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    let mut lines = numbered("run", "1", 0..10);
    // Identical lines are real, and stay.
    lines[4] = lines[3].clone();
    for (from, to) in [(0, 6), (0, 6), (2, 4), (4, 10), (0, 1), (9, 10)] {
        write(&store, 1, from as u64, &lines[from..to]).unwrap();
    }
    assert_eq!(all_lines(&store), messages(&lines));
}

pub fn one_millisecond_pages_in_order_both_ways(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    let lines: Vec<_> = (0..30)
        .map(|number| Line::new("run", ["1", "10", "2"][number % 3], DAY, number.to_string()))
        .collect();
    write(&store, 1, 90, &lines).unwrap();
    for order in [Order::Asc, Order::Desc] {
        let records = read_all(&store, &everything(&store), order, 4);
        assert_eq!(Vec::from_iter(records.into_iter().map(|record| record.message)), messages(&lines));
    }
}

pub fn a_damaged_block_is_reported_and_the_rest_reads(engine: Arc<dyn Engine>) {
    let store = Store::on(engine.clone()).unwrap();
    write(&store, 1, 0, &numbered("run", "1", 0..3)).unwrap();
    let (key, head) = blocks(&engine).remove(0);
    let mut body = engine.bodies(Space::Day(1), std::slice::from_ref(&key)).unwrap().remove(0).unwrap();
    *body.last_mut().unwrap() ^= 1;
    engine.put(vec![Row { space: Space::Day(1), key, head, body: Some(body) }]).unwrap();
    write(&store, 1, 3, &numbered("run", "1", 3..5)).unwrap();
    merge(&store);
    merge(&store);

    let found = store.page(&everything(&store), Order::Asc, None, 10).unwrap();
    assert_eq!(Vec::from_iter(found.hits.iter().map(|hit| &hit.record.message)), ["3", "4"]);
    let (from, to) = (Time::from_millis(DAY), Time::from_millis(DAY + 2));
    assert_eq!(found.notices, [Notice::DamagedBlock { records: 3, from, to }]);
}

pub fn a_page_is_bounded_in_bytes(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    let lines: Vec<_> =
        (0..6).map(|time| Line::new("run", "1", DAY + time, "x".repeat(limits::RECORD_BYTES))).collect();
    write(&store, 1, 0, &lines).unwrap();
    let first = store.page(&everything(&store), Order::Desc, None, 100).unwrap();
    assert_eq!((first.hits.len(), first.more), (limits::PAGE_BYTES / limits::RECORD_BYTES, true));
    let rest = store.page(&everything(&store), Order::Desc, Some(first.hits[3].record.id), 100).unwrap();
    assert_eq!((rest.hits.len(), rest.more), (2, false));
}

pub fn merging_leaves_one_block(engine: Arc<dyn Engine>) {
    let store = Store::on(engine.clone()).unwrap();
    let lines = numbered("run", "1", 0..20);
    (0..20).for_each(|at| write(&store, 1, at as u64, &lines[at..=at]).unwrap());
    store.merge(&Default::default(), || false).unwrap();
    store.merge(&Default::default(), || false).unwrap();
    assert_eq!(blocks(&engine).len(), 21, "the small blocks stay for the grace period");
    assert_eq!(all_lines(&store), messages(&lines));
    store.merge(&AT_ONCE, || false).unwrap();
    assert_eq!(blocks(&engine).len(), 1);
    assert_eq!(all_lines(&store), messages(&lines));
}

pub fn a_merge_never_reaches_across_a_hole(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    let lines = numbered("run", "1", 0..9);
    write(&store, 1, 0, &lines[..3]).unwrap();
    write(&store, 1, 6, &lines[6..]).unwrap();
    merge(&store);
    write(&store, 1, 3, &lines[3..6]).unwrap();
    assert_eq!(all_lines(&store), messages(&lines));
}

pub fn expiry_drops_whole_days(engine: Arc<dyn Engine>) {
    let store = Store::on(engine.clone()).unwrap();
    let lines = [("gone", DAY), ("stays", 2 * DAY - 1), ("stays", 2 * DAY), ("stays", 3 * DAY)];
    write(&store, 1, 0, &lines.map(|(run, time)| Line::new(run, "1", time, time.to_string()))).unwrap();
    store.expire(Time::from_millis(2 * DAY + 5)).unwrap();
    assert_eq!(all_lines(&store), [2 * DAY, 3 * DAY].map(|time| time.to_string()));
    assert_eq!(
        Vec::from_iter(store.owners_and_links().unwrap().0.into_iter().map(|known| known.owner)),
        [Owner::Run("stays".into())]
    );
    assert_eq!(blocks(&engine).iter().filter(|(key, _)| key[8..12] == [0, 0, 0, 1]).count(), 0);
}

pub fn a_forgotten_owner_can_log_again(engine: Arc<dyn Engine>) {
    let (writing, forgetting) = (Store::on(engine.clone()).unwrap(), Store::on(engine).unwrap());
    write(&writing, 1, 0, &[Line::new("a", "1", DAY, "private"), Line::new("b", "1", DAY, "other")]).unwrap();
    forgetting.forget_owners(&[Owner::Run("a".into())]).unwrap();
    assert_eq!(all_lines(&writing), ["other"]);
    write(&writing, 1, 2, &[Line::new("a", "1", DAY, "later")]).unwrap();
    assert_eq!(all_lines(&forgetting), ["other", "later"]);
}

pub fn a_merge_does_not_bring_back_what_was_forgotten(engine: Arc<dyn Engine>) {
    let faulty = Faulty::around(engine.clone());
    let (merging, forgetting) = (Store::on(faulty.clone()).unwrap(), Store::on(engine.clone()).unwrap());
    (0..3).for_each(|at| write(&merging, 1, at, &numbered("run", "1", 0..1)).unwrap());
    *faulty.before_block_write.lock() =
        Some(Box::new(move || forgetting.forget_owners(&[Owner::Run("run".into())]).unwrap()));
    merge(&merging);
    assert!(faulty.before_block_write.lock().is_none());
    assert_eq!(blocks(&engine), []);
}

pub fn forgetting_a_source_leaves_the_others(engine: Arc<dyn Engine>) {
    let store = Store::on(engine).unwrap();
    let mut wrong = [Line::new("both", "2", DAY, "wrong"), Line::new("only", "1", DAY, "wrong")];
    wrong.iter_mut().for_each(|line| line.origin.process = "wrong.log");
    write(&store, 1, 0, &wrong).unwrap();
    write(&store, 2, 0, &[Line::new("both", "1", DAY, "right")]).unwrap();
    store.forget_source(source(1)).unwrap();
    assert_eq!(all_lines(&store), ["right"]);
    assert_eq!(store.owners_and_links().unwrap().0.len(), 1);
    assert_eq!(store.processes().unwrap(), ["tm".into()].into());
    assert_eq!(store.directory(&Owner::Run("both".into())).unwrap().places, [Place::Node("1".into())].into());
}

#[derive(Default)]
struct Wire(Mutex<Vec<u8>>);

impl Destination for Wire {
    fn store(&self, batch: Batch) -> Result<logvane_store::LeftOut> {
        *self.0.lock() = batch.to_bytes();
        Ok(Default::default())
    }

    fn checkpoints(&self, _: u64) -> Result<Vec<FileCheckpoint>> {
        unreachable!()
    }

    fn forget(&self, _: SourceId) -> Result<()> {
        unreachable!()
    }
}

pub fn a_batch_survives_the_wire_or_is_refused(engine: Arc<dyn Engine>) {
    let (store, wire, lines) = (Store::on(engine).unwrap(), Wire::default(), numbered("run", "1", 0..5));
    write(&wire, 1, 0, &lines).unwrap();
    let bytes = wire.0.into_inner();
    for cut in 0..bytes.len() {
        assert!(matches!(Batch::from_bytes(&bytes[..cut]), Err(StoreError::BadBatch(_))), "cut at {cut}");
    }
    for _ in 0..2 {
        store.store(Batch::from_bytes(&bytes).unwrap()).unwrap();
    }
    assert_eq!(all_lines(&store), messages(&lines));
}

pub fn a_later_format_is_refused(engine: Arc<dyn Engine>) {
    let head = br#"{"version":2,"id":1}"#.into();
    engine.put(vec![Row { space: Space::Catalog, key: "format/".into(), head, body: None }]).unwrap();
    assert!(matches!(Store::on(engine), Err(StoreError::NewerFormat(2))));
}
