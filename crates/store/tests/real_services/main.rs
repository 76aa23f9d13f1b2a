//! The store's contract on real HBase, the Flume table, and a gateway that misbehaves.

#[macro_use]
#[path = "../contract/mod.rs"]
mod contract;
mod flume;
mod gateway;
mod opening;

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use logvane_store::{
    Engine,
    engine::{Gateway, Hbase},
};

fn hbase() -> String {
    std::env::var("LOGVANE_TEST_HBASE").expect("these tests need HBase; `make test` starts it")
}

/// A name that no other test or run has used.
fn new_table() -> String {
    static TABLES: AtomicU32 = AtomicU32::new(0);
    format!("test_{}_{}", logvane_model::Time::now().millis(), TABLES.fetch_add(1, Ordering::Relaxed))
}

fn with_engine(test: fn(Arc<dyn Engine>)) {
    test(Arc::new(Hbase::open(Arc::new(Gateway::new(&hbase())), &new_table()).unwrap()));
}

contract_tests!(with_engine);
