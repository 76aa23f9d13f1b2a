use logvane_model::{Marks, TailMessage, TailRequest};
use rdkafka::consumer::{BaseConsumer, Consumer};

use crate::*;

#[tokio::test(flavor = "multi_thread")]
async fn the_tail_joins_history_with_no_gap_or_repeat_across_reconnects_and_servers() {
    let (topic, table) = (Arc::new(Topic::new().await), new_name());
    topic.send(0..100);
    let mut service = serve(&hbase_store(&table), topic.settings()).await;
    stored(&service, 100).await;
    let sender = topic.clone();
    let sending = std::thread::spawn(move || {
        for batch in 10..400 {
            sender.send(batch * 10..batch * 10 + 10);
            std::thread::sleep(Duration::from_millis(15));
        }
    });

    let filter = LogFilter { instance: Some("run".into()), node: Some("1".into()), ..LogFilter::default() };
    let (mut seen, mut resume, mut connections) = (Vec::new(), None::<Marks>, 0);
    let began = std::time::Instant::now();
    while seen.len() < 2000 {
        connections += 1;
        if connections == 3 {
            // This server's memory holds nothing of what was sent meanwhile.
            service.stop().await;
            service = serve(&hbase_store(&table), topic.settings()).await;
        }
        let request = TailRequest {
            filter: filter.clone(),
            backlog: 10_000,
            resume: resume.clone(),
            ..TailRequest::default()
        };
        let (mut tail, enough) = (service.tail(ME, request).await.unwrap(), (seen.len() + 300).min(2000));
        while seen.len() < enough {
            let (records, marks) = match tail.next().await.unwrap() {
                TailMessage::History { page, marks } => (page.records, marks),
                TailMessage::Records { records, marks, skipped_until: None, .. } => (records, marks),
                other => panic!("{other:?}"),
            };
            assert!(began.elapsed() < Duration::from_secs(90), "the tail is stuck at {} records", seen.len());
            seen.extend(numbers(&records));
            resume.get_or_insert_default().extend(marks);
        }
    }
    sending.join().unwrap();
    service.stop().await;
    seen.sort_unstable();
    assert_eq!(seen, Vec::from_iter((0..4000).step_by(2)));
    assert!(connections > 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_tail_is_fed_from_kafka_and_not_from_the_store() {
    let (topic, store, group) = (Topic::new().await, hbase_store(&new_name()), new_name());
    // Members whose ids sort first keep every partition, so this server stores nothing.
    let settings = KafkaSettings {
        options: vec![("group.id".into(), group.clone()), ("client.id".into(), "z".into())],
        ..topic.settings()
    };
    let hog = |id: i32| {
        let consumer: BaseConsumer =
            client().set("group.id", &group).set("client.id", format!("a{id}")).create().unwrap();
        consumer.subscribe(&[&topic.name]).unwrap();
        consumer
    };
    let hogs: Vec<_> = (0..PARTITIONS).map(hog).collect();
    let holds_one = |hog: &BaseConsumer| {
        hog.poll(Duration::from_millis(10));
        hog.assignment().unwrap().count() == 1
    };
    eventually("the others hold the partitions", async || {
        hogs.iter().filter(|hog| holds_one(hog)).count() == hogs.len()
    })
    .await;
    let service = serve(&store, settings).await;

    let mut tail = service.tail(ME, TailRequest::default()).await.unwrap();
    assert!(matches!(tail.next().await.unwrap(), TailMessage::History { .. }));
    let sources = async || service.sources(ME).await.unwrap().len() == PARTITIONS as usize;
    eventually("the tail has found the partitions' ends", sources).await;
    topic.send(0..1);
    let TailMessage::Records { records, .. } = tail.next().await.unwrap() else { panic!() };
    assert_eq!((numbers(&records), records[0].node.as_deref()), (vec![0], Some("1")));
    assert_eq!(service.count(ME, LogFilter::default()).await.unwrap().count, 0);
    drop(hogs);
    service.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_that_is_registered_after_its_lines_have_passed_gets_each_once() {
    let topic = Topic::new().await;
    let service = serve(&hbase_store(&new_name()), topic.settings()).await;
    let of_shop = || serde_json::from_str(r#"{"pipeline": "shop"}"#).unwrap();
    service.register(ME, "earlier", of_shop()).await.unwrap();
    let filter = LogFilter { pipeline: Some("shop".into()), ..LogFilter::default() };
    let mut tail = service.tail(ME, TailRequest { filter, ..TailRequest::default() }).await.unwrap();
    let following = tokio::spawn(async move {
        let mut seen = Vec::new();
        while seen.len() < 600 {
            if let TailMessage::Records { records, .. } = tail.next().await.unwrap() {
                seen.extend(numbers(&records));
            }
        }
        seen
    });
    for batch in 0..60 {
        topic.send(batch * 10..batch * 10 + 10);
        tokio::time::sleep(Duration::from_millis(50)).await;
        if batch == 30 {
            service.register(ME, "run", of_shop()).await.unwrap();
        }
    }
    eventually("all lines come", async || following.is_finished()).await;
    let mut seen = following.await.unwrap();
    seen.sort_unstable();
    assert_eq!(seen, Vec::from_iter(0..600));
    service.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_secret_from_kafka_is_masked_in_the_tail() {
    let (topic, store) = (Topic::new().await, hbase_store(&new_name()));
    let service = serve(&store, topic.settings()).await;
    let mut tail = service.tail(ME, TailRequest::default()).await.unwrap();
    assert!(matches!(tail.next().await.unwrap(), TailMessage::History { .. }));
    let sources = async || service.sources(ME).await.unwrap().len() == PARTITIONS as usize;
    eventually("the tail has found the partitions' ends", sources).await;

    let producer: BaseProducer = client().create().unwrap();
    producer.send(BaseRecord::to(&topic.name).key("tm").payload("-Dlogvane.token=hunter2")).unwrap();
    producer.flush(Duration::from_secs(30)).unwrap();
    let shown = loop {
        match tail.next().await.unwrap() {
            TailMessage::Records { mut records, .. } if !records.is_empty() => break records.remove(0),
            _ => {}
        }
    };
    assert_eq!(shown.message, "-Dlogvane.token=******");
    service.stop().await;
}
