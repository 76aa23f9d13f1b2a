//! Opening a table: one that version 0.1 wrote, and a new one from several servers at once.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::TcpStream,
    sync::{Arc, Barrier},
    thread,
};

use hbase_thrift::hbase::{HbaseSyncClient, Mutation, THbaseSyncClient};
use logvane_store::{
    FactKey, Source, Store,
    engine::{Gateway, Hbase},
    repair::{self, Finding},
};
use thrift::{
    protocol::{TBinaryInputProtocol, TBinaryOutputProtocol},
    transport::{TBufferedReadTransport, TBufferedWriteTransport},
};

use crate::{contract::fixtures::*, hbase, new_table};

fn engine_on(table: &str) -> Arc<Hbase> {
    Arc::new(Hbase::open(Arc::new(Gateway::new(&hbase())), table).unwrap())
}

fn from_hex(text: &str) -> Vec<u8> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap()).collect()
}

/// Each line of the file is a cell that a server of version 0.1.0 left in HBase: its row, column and
/// value. It did what `server/tests/cli/upgrade.rs` describes. Never write the file again.
#[test]
fn a_table_of_version_0_1_opens_whole() {
    let table = new_table();
    let engine = engine_on(&table);
    let socket = TcpStream::connect(hbase()).unwrap();
    let input = TBinaryInputProtocol::new(TBufferedReadTransport::new(socket.try_clone().unwrap()), true);
    let output = TBinaryOutputProtocol::new(TBufferedWriteTransport::new(socket), true);
    let mut client = HbaseSyncClient::new(input, output);
    for line in include_str!("format-1.cells").lines() {
        let [row, column, value] = Vec::from_iter(line.split(' '))[..] else { panic!("{line}") };
        let cell = Mutation::new(false, Vec::from(column), from_hex(value), true);
        client.mutate_row(table.clone().into(), from_hex(row), vec![cell], BTreeMap::new()).unwrap();
    }

    let runs = [("collected", 60), ("imported", 120), ("posted", 30), ("registered", 48)];
    let mut written =
        runs.map(|(run, lines)| Vec::from_iter((0..lines).map(|n| format!("{run} 行 {n}")))).concat();
    written.sort();
    let store = Store::on(engine.clone()).unwrap();
    let check = || {
        let mut read = all_lines(&store);
        read.sort();
        assert_eq!(read, written);
        assert_eq!(store.catalog().list::<Source>(&FactKey::ALL).unwrap().len(), 4);
    };
    check();
    (0..2).for_each(|_| merge(&store));
    assert_eq!(repair::on(engine).unwrap().last(), Some(&Finding::Summary { records: 258, lost: 0 }));
    check();
}

#[test]
fn servers_that_first_start_at_once_get_one_id() {
    for has_table in [false, true, true] {
        let (table, start) = (new_table(), Barrier::new(8));
        if has_table {
            engine_on(&table);
        }
        let open = || {
            start.wait();
            Store::hbase(&hbase(), &table, None).unwrap().id()
        };
        let ids =
            thread::scope(|scope| [(); 8].map(|()| scope.spawn(open)).map(|server| server.join().unwrap()));
        assert_eq!(BTreeSet::from(ids), [Store::hbase(&hbase(), &table, None).unwrap().id()].into());
    }
}
