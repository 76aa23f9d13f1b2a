//! Logvane and real Flume on the same topic.

use std::{collections::BTreeMap, net::TcpStream, process::Command};

use hbase_thrift::hbase::{HbaseSyncClient, THbaseSyncClient};
use logvane_model::{TailMessage, TailRequest};
use logvane_store::FlumeRows;
use thrift::{
    protocol::{TBinaryInputProtocol, TBinaryOutputProtocol},
    transport::{TBufferedReadTransport, TBufferedWriteTransport},
};

use crate::*;

const TOPIC: &str = "_log_flink";
const FLUME_TABLE: &str = "xz:_log_flink";

fn gateway() -> impl THbaseSyncClient {
    let socket = TcpStream::connect(address_of("HBASE")).unwrap();
    let input = TBinaryInputProtocol::new(TBufferedReadTransport::new(socket.try_clone().unwrap()), true);
    HbaseSyncClient::new(input, TBinaryOutputProtocol::new(TBufferedWriteTransport::new(socket), true))
}

fn table_like_flumes() -> String {
    let (name, families) = (new_name(), gateway().get_column_descriptors(FLUME_TABLE.into()).unwrap());
    gateway().create_table(name.clone().into(), families.into_values().collect()).unwrap();
    name
}

type Rows = Vec<(Vec<u8>, Vec<(Vec<u8>, Vec<u8>)>)>;

/// Each row's key, with its columns and their values.
fn rows(table: &str, prefix: &str) -> Rows {
    let mut gateway = gateway();
    let scanner =
        gateway.scanner_open_with_prefix(table.into(), prefix.into(), vec![], BTreeMap::new()).unwrap();
    let found = gateway.scanner_get_list(scanner, 10_000).unwrap().into_iter();
    found
        .map(|row| {
            (
                row.row.unwrap(),
                row.columns.unwrap().into_iter().map(|(name, cell)| (name, cell.value.unwrap())).collect(),
            )
        })
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_table_is_written_byte_for_byte_as_flume_does_and_reads_as_one_log_with_the_blocks() {
    let stack = concat!(env!("CARGO_MANIFEST_DIR"), "/../../end2end/stack/stack.sh");
    assert!(Command::new(stack).args(["start", "flume"]).status().unwrap().success());
    let (run, now, producer): (_, _, BaseProducer) =
        (new_name(), Time::now().millis(), client().create().unwrap());
    // Half are from before the change-over, which is a little before Logvane first reads Kafka.
    let line = |number: i64| {
        let time = now - (200 - number) * 6000;
        format!("{run}.1.{time}.1 2027-01-02 10:00:00.000 [main] INFO   demo.Job L:1 -{number}\n")
            .into_bytes()
    };
    let odd = [
        format!("{run}.2.{now}.1 多行\r\n\tat a.B.c(B.java:1)\n\n").into_bytes(),
        [format!("{run}.3.{now}.1 ").as_bytes(), b"\xD6\xD0\xFF\0"].concat(),
        [run.as_bytes(), b"-\xFF key that is not UTF-8"].concat(),
        format!("{run}-empty-cell ").into_bytes(),
        format!("{run}-no-space").into_bytes(),
    ];
    for (index, message) in (0..200).map(line).chain(odd).enumerate() {
        producer.send(BaseRecord::to(TOPIC).key(&format!("tm-{}", index % 5)).payload(&message)).unwrap();
    }
    producer.flush(Duration::from_secs(30)).unwrap();

    let ours = table_like_flumes();
    let (blocks, flume_topic) = (new_name(), Some(TOPIC.into()));
    let kafka = KafkaSettings {
        zone_is_given: true,
        brokers: address_of("KAFKA"),
        topics: vec![TOPIC.into()],
        options: vec![],
        reading: Settings::utc(),
        flume_topic,
    };
    let open = |table: &str| Arc::new(Store::hbase(&address_of("HBASE"), &blocks, Some(table)).unwrap());
    let writing = serve(&open(&ours), kafka).await;
    eventually("both have written", async || {
        [&ours, FLUME_TABLE].iter().all(|table| rows(table, &run).len() >= 204)
    })
    .await;
    writing.stop().await;
    assert_eq!(rows(&ours, &run), rows(FLUME_TABLE, &run));

    let reading = Service::new(open(FLUME_TABLE));
    let filter = LogFilter { instance: Some(run), node: Some("1".into()), ..LogFilter::default() };
    assert_eq!(reading.count(ME, filter.clone()).await.unwrap().count, 200);
    let histogram = reading.histogram(ME, filter.clone(), None).await.unwrap();
    assert_eq!(histogram.buckets.iter().map(|bucket| bucket.count).sum::<u64>(), 200);
    let (mut records, mut page) =
        (Vec::new(), PageRequest { limit: Some(7), order: Order::Asc, ..PageRequest::default() });
    while records.is_empty() || page.cursor.is_some() {
        let found = reading.logs(ME, filter.clone(), page).await.unwrap();
        records.extend(found.records);
        page.cursor = found.next;
    }
    assert_eq!(numbers(&records), Vec::from_iter(0..200));
    assert!(
        records[0].process.is_none() && records[199].process.is_some(),
        "the first is Flume's row, the last from a block"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_row_that_is_dated_a_year_ahead_does_not_stop_the_tables_tail() {
    let store =
        Arc::new(Store::hbase(&address_of("HBASE"), &new_name(), Some(&table_like_flumes())).unwrap());
    let write = |number: u64, ahead: i64| {
        let (time, mut rows) = (Time::now().millis() + ahead, FlumeRows::default());
        let line = format!("run.1.{time}.1 2027-01-02 10:00:00.000 [main] INFO   demo.Job L:1 -{number}\n");
        rows.add(&store, line.as_bytes(), number).unwrap();
        rows.write(&store).unwrap();
    };
    write(0, 365 * 86_400_000);
    let service = Service::new(store.clone());
    let filter = LogFilter { instance: Some("run".into()), ..LogFilter::default() };
    let mut tail = service.tail(ME, TailRequest { filter, ..TailRequest::default() }).await.unwrap();
    tail.next().await.unwrap();
    write(1, 0);
    let TailMessage::Records { records, .. } = tail.next().await.unwrap() else { panic!() };
    assert_eq!(numbers(&records), [1]);
}
