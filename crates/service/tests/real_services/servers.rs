//! Servers that differ from their collectors in version, or from each other in zone.

use logvane_model::{TailMessage, TailRequest};

use crate::{
    group::{committed, in_group},
    *,
};

const ZONELESS: &[u8] = b"2027-01-02 10:00:00,000 INFO  [main] [] demo.Job [] - zoneless\n";

#[tokio::test(flavor = "multi_thread")]
async fn a_newer_collectors_batch_holds_up_its_partition_and_no_other() {
    let (topic, table, group) = (Topic::new().await, new_name(), new_name());
    let start = async || serve(&hbase_store(&table), in_group(topic.settings(), &group)).await;
    let waits = async |service: &Service| {
        let problem = service.overview(ME).await.unwrap().ingest_problem.unwrap_or_default();
        problem.contains(&format!("{}/0 waits", topic.name)) && problem.contains("upgrade the server")
    };
    topic.send(0..3);
    topic.send_to(0, b"LOGVANE\x08 in a format to come");
    topic.send(3..9);
    let first = start().await;
    eventually("it says that it waits", async || waits(&first).await).await;

    // Nor does a rebalance, or a restart, get past it.
    let second = start().await;
    first.stop().await;
    eventually("the other server waits", async || waits(&second).await).await;
    topic.send(9..12);
    assert_eq!(numbers(&stored(&second, 9).await), [0, 1, 2, 4, 5, 7, 8, 10, 11]);
    second.stop().await;
    assert_eq!(committed(&topic, &group), 9);
}

#[tokio::test(flavor = "multi_thread")]
async fn servers_in_other_zones_keep_the_zone_that_the_topic_was_first_read_in() {
    let (topic, table) = (Topic::new().await, new_name());
    let start = async |zone, zone_is_given| {
        let reading = Settings::new(None, Some(zone), None).unwrap();
        serve(&hbase_store(&table), KafkaSettings { reading, zone_is_given, ..topic.settings() }).await
    };
    let hours =
        |records: &[Record]| Vec::from_iter(records.iter().map(|it| it.time.to_string()[11..13].to_owned()));
    topic.send_to(0, ZONELESS);
    let shanghai = start("Asia/Shanghai", false).await;
    stored(&shanghai, 1).await;
    shanghai.stop().await;

    let berlin = start("Europe/Berlin", false).await;
    let mut tail = berlin.tail(ME, TailRequest::default()).await.unwrap();
    let has_all_partitions = async || berlin.sources(ME).await.unwrap().len() == PARTITIONS as usize;
    eventually("the tail has found the partitions' ends", has_all_partitions).await;
    // One that the first server has read, and one that it has not.
    topic.send_to(0, ZONELESS);
    topic.send_to(1, ZONELESS);
    let mut tailed = Vec::new();
    while tailed.len() < 2 {
        if let TailMessage::Records { records, .. } = tail.next().await.unwrap() {
            tailed.extend(records);
        }
    }
    assert_eq!(hours(&tailed), ["02"; 2]);
    assert_eq!(hours(&stored(&berlin, 3).await), ["02"; 3]);
    berlin.stop().await;

    let told = start("UTC", true).await;
    let mut tail = told.tail(ME, TailRequest::default()).await.unwrap();
    tail.next().await.unwrap();
    let store = hbase_store(&table);
    let pins = async || store.catalog().list::<logvane_store::Pin>(&logvane_store::FactKey::ALL).unwrap();
    eventually("the given zone applies", async || pins().await.iter().any(|pin| pin.from == 2)).await;
    topic.send_to(0, ZONELESS);
    assert_eq!(hours(&stored(&told, 4).await), ["02", "02", "02", "10"]);
    told.stop().await;
}
