//! Kafka changing under a running or stopped server.

use rdkafka::{Offset, TopicPartitionList, admin::NewPartitions};

use crate::*;

#[tokio::test(flavor = "multi_thread")]
async fn records_that_expired_unread_are_counted() {
    let (topic, table) = (Topic::new().await, new_name());
    topic.send(0..30);
    let service = serve(&hbase_store(&table), topic.settings()).await;
    stored(&service, 30).await;
    service.stop().await;

    topic.send(30..90);
    let mut before = TopicPartitionList::new();
    (0..PARTITIONS).for_each(|partition| {
        before.add_partition_offset(&topic.name, partition, Offset::Offset(17)).unwrap()
    });
    topic.admin.delete_records(&before, &AdminOptions::new()).await.unwrap();
    let service = serve(&hbase_store(&table), topic.settings()).await;
    assert_eq!(numbers(&stored(&service, 69).await), Vec::from_iter((0..30).chain(51..90)));
    eventually("the loss is shown", async || service.overview(ME).await.unwrap().missed_records == 21).await;
    service.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_partition_is_read() {
    let (topic, store) = (Topic::new().await, hbase_store(&new_name()));
    topic.send(0..3);
    let service = serve(&store, topic.settings()).await;
    stored(&service, 3).await;
    let more = NewPartitions::new(&topic.name, PARTITIONS as usize + 1);
    topic.admin.create_partitions([&more], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
    let producer: BaseProducer = client().create().unwrap();
    producer.send(BaseRecord::<(), _>::to(&topic.name).partition(PARTITIONS).payload("3")).unwrap();
    producer.flush(Duration::from_secs(30)).unwrap();
    stored(&service, 4).await;
    let vitals = service.vitals(ME).await.unwrap();
    assert_eq!((vitals.overview.missed_records, vitals.kafka.unwrap().failures), (0, 0));
    service.stop().await;
}
