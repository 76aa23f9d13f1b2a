//! A broker that wants TLS and a password.

use crate::*;

async fn serve_with(topic: &Topic, password: &str) -> Service {
    let options = [
        ("security.protocol", "SASL_SSL"),
        ("ssl.ca.location", &address_of("BROKER_CA")),
        ("sasl.mechanism", "SCRAM-SHA-512"),
        ("sasl.username", "logvane"),
        ("sasl.password", password),
    ];
    let options = options.map(|(key, value)| (key.to_owned(), value.to_owned())).into();
    let settings = KafkaSettings { brokers: address_of("SECURE_BROKER"), options, ..topic.settings() };
    serve(&hbase_store(&new_name()), settings).await
}

#[tokio::test(flavor = "multi_thread")]
async fn records_arrive_over_tls_with_scram() {
    let topic = Topic::new().await;
    topic.send(0..9);
    let service = serve_with(&topic, "stack-only").await;
    assert_eq!(numbers(&stored(&service, 9).await), Vec::from_iter(0..9));
    service.stop().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wrong_password_is_reported_and_not_shown() {
    let service = serve_with(&Topic::new().await, "hunter2").await;
    let problem = async || service.overview(ME).await.unwrap().ingest_problem.unwrap_or_default();
    eventually("the refusal is shown", async || problem().await.contains("uthentication")).await;
    assert!(!problem().await.contains("hunter2"));
    service.stop().await;
}
