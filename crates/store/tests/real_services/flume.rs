//! Rows in Flume's format that a real agent cannot be made to write on demand.
//! The browser tests read a table that real Flume wrote.

use std::{collections::BTreeMap, net::TcpStream, sync::Arc};

use hbase_thrift::hbase::{BatchMutation, ColumnDescriptor, HbaseSyncClient, Mutation, THbaseSyncClient};
use logvane_model::{Level, Order, Owner, Place, Time, query};
use logvane_store::{Link, Matcher, OwnerScope, Search, Store};
use thrift::{
    protocol::{TBinaryInputProtocol, TBinaryOutputProtocol},
    transport::{TBufferedReadTransport, TBufferedWriteTransport},
};

use crate::{contract::fixtures::*, hbase, new_table};

const MILLIS: i64 = 1_772_359_200_123;
const JOB: &str = "b1a146bec70e4dfb411f0a977ebc67ca";

fn body(logger: &str, level: &str, message: &str) -> String {
    format!("2026-03-01 10:00:00.123 [score] -> 审计 (1/2)#0] {level:<5}  {logger:<60} L:7 -{message}\n")
}

fn row(key: String, message: &str) -> (String, String) {
    (key, body("demo.Job", "INFO", message))
}

fn store_over(rows: Vec<(String, String)>) -> Store {
    let socket = TcpStream::connect(hbase()).unwrap();
    let input = TBinaryInputProtocol::new(TBufferedReadTransport::new(socket.try_clone().unwrap()), true);
    let mut client =
        HbaseSyncClient::new(input, TBinaryOutputProtocol::new(TBufferedWriteTransport::new(socket), true));
    let table = new_table();
    let family = ColumnDescriptor::new(
        Vec::from("logInfo:"),
        1,
        String::from("NONE"),
        false,
        String::from("ROW"),
        0,
        0,
        true,
        -1,
    );
    client.create_table(table.clone().into(), vec![family]).unwrap();
    let put = |(key, body): (String, String)| {
        BatchMutation::new(
            key.into_bytes(),
            vec![Mutation::new(false, Vec::from("logInfo:body"), body.into_bytes(), true)],
        )
    };
    client.mutate_rows(table.clone().into(), rows.into_iter().map(put).collect(), BTreeMap::new()).unwrap();
    Store::hbase(&hbase(), &new_table(), Some(&table)).unwrap()
}

fn node(store: &Store, run: &str, node: &str) -> Search {
    let directory = store.directory(&Owner::Run(run.into())).unwrap();
    Search::of(vec![OwnerScope::of(&directory, |place| *place == Place::Node(node.into()))])
}

/// Reads in both directions, in pages that end inside a millisecond.
fn lines(store: &Store, search: &Search) -> Vec<String> {
    let records = read_all(store, search, Order::Asc, 2);
    assert_eq!(read_all(store, search, Order::Desc, 2), records);
    assert_eq!(count(store, search), records.len());
    records.into_iter().map(|record| record.message).collect()
}

#[test]
fn one_milliseconds_lines_come_in_the_order_of_their_offsets() {
    let offsets: Vec<_> = (8..40).chain([99, 100]).collect();
    let subtask = |offset: &u32| [1, 10, 2][*offset as usize % 3];
    let mut rows: Vec<_> = offsets
        .iter()
        .map(|at| row(format!("r1.3.{MILLIS}.{}.{at}", subtask(at)), &at.to_string()))
        .collect();
    rows.push(row(format!("r1.3.{}.1.101", MILLIS - 1), "earlier"));
    rows.push(row(format!("r1.3.{}.7", MILLIS + 1), "later, with no subtask"));
    let store = store_over(rows);
    let mut expected: Vec<_> = offsets.iter().map(u32::to_string).collect();
    expected.insert(0, "earlier".into());
    expected.push("later, with no subtask".into());
    assert_eq!(lines(&store, &node(&store, "r1", "3")), expected);
}

#[test]
fn runs_and_nodes_are_found_and_kept_apart() {
    let places = ["r1.1", "r1.10", "r1.1.5", "r1.1.18", "r10.1", "r1-b.1", ""];
    let mut rows: Vec<_> = places.iter().map(|place| row(format!("{place}.{MILLIS}.1.5"), place)).collect();
    rows.extend((0..50).map(|offset| (format!("2027-01-02.{offset}"), "a line in another layout".into())));
    let submitted =
        body("org.apache.flink.client.EmbeddedExecutor", "INFO", &format!("Job {JOB} is submitted."));
    rows.push((format!("r1.0.{MILLIS}.0.1"), submitted));
    let store = store_over(rows);

    let (owners, links) = store.owners_and_links().unwrap();
    let runs = ["r1", "r1-b", "r1.1", "r10"].map(|run| Owner::Run(run.into()));
    assert_eq!(Vec::from_iter(owners.into_iter().map(|known| known.owner).take(4)), runs);
    assert_eq!(links, [Link::RunJob { run: "r1".into(), job: JOB.into() }]);
    let directory = store.directory(&runs[0]).unwrap();
    assert_eq!(directory.places, ["0", "1", "10"].map(|node| Place::Node(node.into())).into());
    assert_eq!(directory.node_tasks["10"], ["score] -> 审计".into()].into());

    for place in &places[..6] {
        let (run, id) = place.rsplit_once('.').unwrap();
        assert_eq!(lines(&store, &node(&store, run, id)), [*place]);
    }
    assert_eq!(lines(&store, &everything(&store)).len(), places.len() + 1);
}

#[test]
fn search_and_counts_work_as_on_blocks_up_to_a_limit() {
    let level = |offset| if offset % 1000 == 3 { "ERROR" } else { "INFO" };
    let rows = (0..5000)
        .map(|at| (format!("r.1.{}.2.{at}", MILLIS + at), body("demo.Job", level(at), &format!("行 {at}"))));
    let store = store_over(rows.collect());
    let all = node(&store, "r", "1");
    let errors = Search {
        matcher: Arc::new(Matcher::new(&query::parse("level:error 行").unwrap()).unwrap()),
        ..all.clone()
    };
    assert_eq!(lines(&store, &errors), ["行 3", "行 1003", "行 2003", "行 3003", "行 4003"]);
    let window =
        Search { times: Time::from_millis(MILLIS + 3)..Time::from_millis(MILLIS + 5), ..all.clone() };
    assert_eq!(lines(&store, &window), ["行 3", "行 4"]);

    let record = store.page(&errors, Order::Desc, None, 1).unwrap().hits.remove(0).record;
    assert_eq!(
        (record.time.millis(), record.level, record.subtask, record.line),
        (MILLIS + 4003, Some(Level::Error), Some(1), Some(7))
    );
    let (capped, whole) = (store.tally(&all, None, 100).unwrap(), store.tally(&all, None, 6000).unwrap());
    assert!(capped.at_least && (100..110).contains(&capped.total().total()));
    assert_eq!((whole.at_least, whole.total().total()), (false, 5000));
}

#[test]
fn a_line_that_flume_and_kafka_both_brought_is_shown_once() {
    let now = Time::now().millis();
    let times = [now - 2 * DAY, now - 3_600_000, now - 1000, now];
    // Kafka no longer has the first line, and Flume was stopped before the last.
    let store =
        store_over((0..3).map(|at| row(format!("r.1.{}.1.{at}", times[at]), &at.to_string())).collect());
    store.begin_change_over().unwrap();
    write(&store, 1, 1, &[1, 2, 3].map(|at| Line::new("r", "1", times[at], at.to_string()))).unwrap();
    assert_eq!(lines(&store, &node(&store, "r", "1")), ["0", "1", "2", "3"]);
}

#[test]
fn a_wrong_table_is_named() {
    let problem =
        |table: &str, flume: Option<&str>| Store::hbase(&hbase(), table, flume).err().unwrap().to_string();
    assert!(problem(&new_table(), Some("xz:absent")).contains("no table xz:absent; check --flume-table"));
    assert!(problem("xz:_log_flink", None).contains("is not Logvane's"));
    assert!(problem("absent:logs", None).contains("create_namespace"));
    assert!(problem("my logs", None).contains("not an HBase table name"));
}

#[test]
fn a_long_search_pauses_and_wordings_are_counted_up_to_a_limit() {
    let row_at = |at: i64| {
        let text = if at % 1000 == 7 { format!("needle {at}") } else { format!("hay {at}") };
        row(format!("r1.{}.{}.1.{at}", at % 2, MILLIS + at / 5), &text)
    };
    let store = store_over((0..30_000).map(row_at).collect());
    let whole = Search::of(vec![OwnerScope::whole(&store.directory(&Owner::Run("r1".into())).unwrap())]);
    let search = Search {
        matcher: Arc::new(Matcher::new(&query::parse("needle").unwrap()).unwrap()),
        ..whole.clone()
    };
    for order in [Order::Asc, Order::Desc] {
        let (records, pauses) = read_impatiently(&store, &search, order, 200);
        let expected = (7..30_000).step_by(1000).map(|at| format!("needle {at}"));
        assert!(records.into_iter().map(|record| record.message).eq(expected) && pauses > 0);
    }
    let wordings = |rows| store.wordings(&whole, &Search::ALL_TIME, rows).unwrap();
    let total: u64 = wordings(100_000).usages.values().map(|usage| usage.levels.total()).sum();
    assert_eq!((total, wordings(100_000).at_least, wordings(100).at_least), (30_000, false, true));
}

#[test]
fn a_rows_secret_is_neither_shown_nor_found() {
    let store = store_over(vec![row(format!("run.1.{MILLIS}.1.0"), "open x://app:hunter2@db")]);
    let shown = |store: &Store, text| {
        let matcher = Arc::new(Matcher::new(&query::parse(text).unwrap()).unwrap());
        let found = read_all(store, &Search { matcher, ..node(store, "run", "1") }, Order::Asc, 10);
        Vec::from_iter(found.into_iter().map(|record| record.message))
    };
    assert_eq!(shown(&store, "open"), ["open x://app:******@db"]);
    assert_eq!(shown(&store, "hunter"), [""; 0]);
}
