//! A collector's batches through Kafka, and lines that are pushed to two servers on one HBase.

use std::{fs, path::Path};

use logvane_ingest::{
    Form,
    collect::{Batches, Collector, KafkaSender, Options, SmallBatches},
};
use logvane_model::{TailMessage, TailRequest};
use logvane_service::Post;
use tempfile::TempDir;

use crate::*;

fn collect(topic: &Topic, log: &Path) {
    let sender = KafkaSender::new(address_of("KAFKA"), topic.name.clone(), &[], "h1".into()).unwrap();
    let options = Options {
        paths: vec![log.into()],
        skipped: vec![],
        state: None,
        host: "h1".into(),
        settings: Settings::utc(),
    };
    let mut outlet = SmallBatches::new(Batches::new(&sender));
    assert!(Collector::open(options, &mut outlet).unwrap().read_once(&false.into()).unwrap());
}

#[tokio::test(flavor = "multi_thread")]
async fn batches_fit_the_broker_share_a_topic_with_lines_and_can_be_sent_twice() {
    let (topic, folder) = (Topic::new().await, TempDir::new().unwrap());
    let mut seed = 1_u64;
    let mut noise = |length| {
        let next = |_| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            // With no `=` or `:`, nothing in it can be taken for a secret.
            char::from(b'?' + (seed >> 33) as u8 % 64)
        };
        String::from_iter((0..length).map(next))
    };
    let mut messages = Vec::from_iter((0..40).map(|_| noise(100_000)));
    messages.push(noise(2_000_000));
    let log = folder.path().join("0.log");
    let line = |message| format!("2027-01-03T00:00:00Z stdout F x{message}\n");
    fs::write(&log, String::from_iter(messages.iter().map(line))).unwrap();
    collect(&topic, &log);
    collect(&topic, &log);
    topic.send(0..3);

    let service = serve(&hbase_store(&new_name()), topic.settings()).await;
    let records = stored(&service, 44).await;
    assert_eq!(numbers(&records[..3]), [0, 1, 2]);
    assert!(records[3..43].iter().zip(&messages).all(|(record, message)| record.message[1..] == *message));
    assert!(records[43].message.ends_with("more bytes]"));
    service.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_servers_keep_one_senders_lines_and_each_tail_has_them_all() {
    let table = new_name();
    let servers = [(); 2].map(|()| Service::new(hbase_store(&table)));
    let mut tail = servers[0].tail(ME, TailRequest::default()).await.unwrap();
    for (number, server) in servers.iter().cycle().take(6).enumerate() {
        let body = futures::stream::iter([Ok(format!("{number}\n"))]);
        server.post(ME, Post::Named("curl".into(), Form::default()), None, body).await.unwrap();
    }
    let mut tailed = Vec::new();
    while tailed.len() < 6 {
        if let TailMessage::Records { records, .. } = tail.next().await.unwrap() {
            tailed.extend(numbers(&records));
        }
    }
    tailed.sort();
    assert_eq!(tailed, [0, 1, 2, 3, 4, 5]);
    stored(&servers[1], 6).await;
}
