//! The service on an embedded store, with a scripted Flink for states that a real one cannot hold still in.

mod clusters;
mod comparing;
mod debug;
mod deploys;
mod flink;
mod following;
mod instances;
mod logs;
mod problems;
mod redeploys;
mod setups;
mod stories;
mod viewing;
mod watching;

use std::{io::Write, sync::Arc, time::Duration};

use logvane_ingest::{Import, LogFile, ReadOptions};
use logvane_model::{ClusterAddress, LogFilter, LogPage, Order, PageRequest, Result};
use logvane_service::{Caller, Duties, Service};
use logvane_store::{SourceKind, Store};
use tempfile::TempDir;

const ME: &Caller = &Caller::LOCAL;
const JOB_A: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
const JOB_B: &str = "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb";
const FIRST_CHAIN: &str = "Source: orders -> parse";

struct Setup {
    service: Service,
    store: Arc<Store>,
    _folder: TempDir,
}

impl Setup {
    async fn watching(clusters: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let store = Arc::new(Store::embedded(folder.path()).unwrap());
        let clusters =
            clusters.iter().map(|(name, url)| (name.to_string(), ClusterAddress::at(url.to_string())));
        let duties = Duties { clusters: clusters.collect(), ..Duties::default() };
        Self { service: Service::start(store.clone(), duties).await.unwrap(), store, _folder: folder }
    }

    async fn restart(&mut self, duties: Duties) {
        self.service.stop().await;
        self.service = Service::start(self.store.clone(), duties).await.unwrap();
    }

    fn import(&self, lines: &[String]) {
        self.import_as("tm", lines);
    }

    fn import_as(&self, process: &str, lines: &[String]) {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(lines.concat().as_bytes()).unwrap();
        let log = LogFile {
            file,
            name: format!("{process}.log"),
            process: process.into(),
            kind: SourceKind::File,
            zone: Some("UTC".into()),
        };
        Import { destination: &*self.store, options: &ReadOptions::default(), on_progress: &|_| {} }
            .read(&log)
            .unwrap();
        self.service.announce_stored();
    }

    async fn page(&self, instance: &str, node: &str) -> Result<LogPage> {
        self.service
            .logs(ME, filter(instance, node), PageRequest { order: Order::Asc, ..PageRequest::default() })
            .await
    }

    /// The messages, having checked that the count agrees.
    async fn lines(&self, instance: &str, node: &str) -> Vec<String> {
        let records = self.page(instance, node).await.unwrap().records;
        assert_eq!(self.service.count(ME, filter(instance, node)).await.unwrap().count, records.len() as u64);
        records.into_iter().map(|record| record.message).collect()
    }

    async fn instance_ids(&self) -> Vec<String> {
        let pipelines = self.service.pipelines(ME, Default::default()).await.unwrap().pipelines;
        let mut ids: Vec<_> = pipelines
            .into_iter()
            .flat_map(|pipeline| pipeline.instances)
            .map(|row| row.instance.id)
            .collect();
        ids.sort();
        ids
    }

    async fn await_instances(&self, count: usize) {
        eventually(async || self.instance_ids().await.len() >= count).await;
    }
}

fn filter(instance: &str, node: &str) -> LogFilter {
    LogFilter { instance: Some(instance.into()), node: Some(node.into()), ..LogFilter::default() }
}

/// A line in the job-id layout.
fn task_line(job: &str, thread: &str, message: &str) -> String {
    format!("2020-01-02 10:00:00,000 WARN  [{thread}] [{job}] demo.Job [] - {message}\n")
}

fn keyed_line(whereabouts: &str, thread: &str, message: &str) -> String {
    let logger = "org.apache.flink.client.EmbeddedExecutor";
    format!(
        "{whereabouts}.1577959200000.1 2020-01-02 10:00:00.000 [{thread}] ERROR  {logger} L:1 -{message}\n"
    )
}

async fn eventually(holds: impl AsyncFn() -> bool) {
    for _ in 0..600 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    panic!("it did not happen within 15 seconds");
}

/// Posts lines as the jar does.
async fn post_as_jar(service: &Service, source: &str, position: u64, records: &[serde_json::Value]) {
    let line = |record: &serde_json::Value| {
        record.to_string().replacen('{', r#"{"logvane":1,"time":1577959200000,"#, 1) + "\n"
    };
    let numbering = logvane_service::Numbering { source: source.into(), position };
    service.post_lines(ME, numbering, String::from_iter(records.iter().map(line))).await.unwrap();
}

fn capture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/service/captures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
