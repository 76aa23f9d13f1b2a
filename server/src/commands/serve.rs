//! `logvane serve`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use logvane_ingest::KafkaSettings;
use logvane_model::Time;
use logvane_service::{Duties, Service, max_disk_from};

use crate::{
    cli::Serve,
    client::{self, AddressFile, IfNoStore, Opened},
    http::Listener,
};

pub async fn run(options: Serve) -> Result<()> {
    let Serve {
        listening,
        flink,
        retention,
        max_disk,
        trust_clock,
        kafka,
        keep_flume_table,
        collect,
        reading,
        store: choice,
    } = options;
    let reading = reading.checked()?;
    let kafka = kafka.settings(&reading)?;
    if let Some(topic) = &keep_flume_table
        && (choice.flume_table.is_none() || !kafka.as_ref().is_some_and(|kafka| kafka.topics.contains(topic)))
    {
        bail!("--keep-flume-table {topic} needs --flume-table to write to, and --kafka with that --topic");
    }
    if max_disk.is_some() && choice.hbase.is_some() {
        bail!(
            "--max-disk bounds the embedded store, and Logvane cannot measure HBase's disks; use --retention"
        );
    }
    let duties = Duties {
        clusters: flink.addresses()?,
        kafka: kafka.map(|kafka| KafkaSettings { flume_topic: keep_flume_table, ..kafka }),
        retention: retention.as_deref().map(retention_from).transpose()?,
        max_disk: max_disk.as_deref().map(max_disk_from).transpose()?,
        trusts_clock: trust_clock,
        reading: reading.clone(),
        recording: false,
    };
    let listener = Listener::bind(&listening).await?.for_store(&choice)?;
    let store = match client::open(&choice, IfNoStore::Create).await? {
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
        .then(|| AddressFile::new(&choice.folder()?, &listener.url(), &service.local_secret()))
        .transpose()?;
    listener.greet(&service, "").await?;
    let outcome = listener.serve(service).await;
    if let Some(collector) = collector {
        collector.stop().await;
    }
    outcome
}

fn retention_from(text: &str) -> Result<Duration> {
    let age = Duration::from_millis(Time::span_from_user(text).context("--retention")?.unsigned_abs());
    // This also catches `6m` written for six months.
    if age < Duration::from_secs(86_400) {
        bail!("--retention {text} is under a day, and logs expire a whole day at a time; write 1d or more");
    }
    Ok(age)
}
