//! `logvane serve`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use logvane_ingest::{KafkaSettings, ReadOptions};
use logvane_model::Time;
use logvane_service::{Duties, Service};

use crate::{
    cli::Serve,
    door::{self, Announcement, Missing, Opened},
    http::Listener,
};

const DEFAULT_TOPIC: &str = "_log_flink";

pub async fn run(options: Serve) -> Result<()> {
    let Serve {
        listening,
        flink,
        retention,
        kafka,
        topic,
        kafka_option,
        keep_flume_table,
        collect,
        reading,
        store: choice,
    } = options;
    let reading = reading.checked()?;
    let kafka = kafka_settings(kafka, topic, kafka_option, &reading)?;
    if let Some(topic) = &keep_flume_table
        && (choice.flume_table.is_none() || !kafka.as_ref().is_some_and(|kafka| kafka.topics.contains(topic)))
    {
        bail!("--keep-flume-table {topic} needs --flume-table to write to, and --kafka with that --topic");
    }
    let duties = Duties {
        clusters: flink.addresses()?,
        kafka: kafka.map(|kafka| KafkaSettings { flume_topic: keep_flume_table, ..kafka }),
        retention: retention.as_deref().map(retention_from).transpose()?,
        reading: reading.clone(),
        recording: false,
    };
    let listener = Listener::bind(&listening).await?;
    let store = match door::open(&choice, Missing::Create).await? {
        Opened::Here(store) => store,
        Opened::Served { url, .. } => {
            bail!("the Logvane at {url} has this store open; stop it, or give this one another --data")
        }
    };
    let service = Service::start(store.clone(), duties).await?;
    let collector = super::collect::beside_server(collect, &reading, &choice, store)?;
    let _announced = choice
        .hbase
        .is_none()
        .then(|| Announcement::new(&choice.folder()?, &listener.url(), &service.local_secret()))
        .transpose()?;
    listener.greet(&service, "").await?;
    let outcome = listener.serve(service).await;
    if let Some(collector) = collector {
        collector.stop().await;
    }
    outcome
}

pub fn kafka_settings(
    brokers: Vec<String>,
    mut topics: Vec<String>,
    options: Vec<String>,
    reading: &ReadOptions,
) -> Result<Option<KafkaSettings>> {
    if brokers.is_empty() {
        if !topics.is_empty() || !options.is_empty() {
            bail!("--topic and --kafka-option need brokers to read from; add --kafka HOST:PORT");
        }
        return Ok(None);
    }
    let is_legal =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if let Some(name) = topics.iter().find(|name| !is_legal(name)) {
        bail!(
            "--topic `{name}` is not a topic's name, which has only letters, digits, dots, dashes and underscores"
        );
    }
    topics.sort();
    topics.dedup();
    let option = |text: &String| text.split_once('=').map(|(key, value)| (key.trim().into(), value.into()));
    Ok(Some(KafkaSettings {
        brokers: brokers.join(","),
        topics: if topics.is_empty() { vec![DEFAULT_TOPIC.into()] } else { topics },
        options: options
            .iter()
            .map(option)
            .collect::<Option<_>>()
            .context("write each --kafka-option as KEY=VALUE")?,
        reading: reading.settings()?,
        flume_topic: None,
    }))
}

fn retention_from(text: &str) -> Result<Duration> {
    let age = Duration::from_millis(Time::span_from_user(text).context("--retention")?.unsigned_abs());
    // This also catches `6m` written for six months.
    if age < Duration::from_secs(86_400) {
        bail!("--retention {text} is under a day, and logs expire a whole day at a time; write 1d or more");
    }
    Ok(age)
}
