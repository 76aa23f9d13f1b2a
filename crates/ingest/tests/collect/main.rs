//! The collector, on real files and an embedded store.

mod containers;
mod model;
mod rotation;

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
    sync::atomic::AtomicBool,
    time::Duration,
};

use flate2::{Compression, write::GzEncoder};
use logvane_ingest::{
    Import, LogFile, ReadOptions,
    collect::{Batches, Collector, Options, Printer, Waits},
    process_of,
};
use logvane_model::{FileOutcome, Order, Record, Time};
use logvane_parse::Settings;
use logvane_store::{Search, SourceKind, Store};
use serde_json::json;
use tempfile::TempDir;

const HEADER: &str = "2026-03-01 10:00:00,123 ERROR demo.Job [] - ";
const NEVER: Duration = Duration::MAX;
/// As if no time passed between steps.
const HOLDING: Waits = Waits { event: NEVER, line: NEVER, container_line: NEVER, linger: NEVER };
/// As if a long time did.
const FLUSHING: Waits = Waits { container_line: Duration::ZERO, ..Waits::ONCE };

struct Host {
    folder: TempDir,
    store: Store,
    /// What is collected, under `logs`.
    wanted: &'static str,
}

impl Host {
    fn new(wanted: &'static str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("logs")).unwrap();
        Self { store: Store::embedded(&folder.path().join("store")).unwrap(), folder, wanted }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("logs").join(name)
    }

    fn append(&self, name: &str, bytes: impl AsRef<[u8]>) -> File {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let mut file = File::options().create(true).append(true).open(self.path(name)).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
        file
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn zipped(&self, name: &str) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&fs::read(self.path(name)).unwrap()).unwrap();
        encoder.finish().unwrap()
    }

    fn gzip(&self, name: &str) {
        self.append(&format!("{name}.gz"), self.zipped(name));
        fs::remove_file(self.path(name)).unwrap();
    }

    fn options(&self) -> Options {
        Options {
            paths: vec![self.path(self.wanted)],
            skipped: Vec::new(),
            state: Some(self.folder.path().join("state")),
            host: "worker-1".into(),
            settings: Settings::utc(),
        }
    }

    /// Ends as `kill -9` would.
    fn running(&self, work: impl FnOnce(&mut dyn FnMut(Waits))) {
        let mut outlet = Batches::new(&self.store);
        let mut collector = Collector::open(self.options(), &mut outlet).unwrap();
        work(&mut |waits| while collector.step(waits, true).unwrap() {});
    }

    fn once(&self) -> Vec<String> {
        let mut outlet = Batches::new(&self.store);
        assert!(
            Collector::open(self.options(), &mut outlet).unwrap().read_once(&AtomicBool::new(false)).unwrap()
        );
        self.messages()
    }

    fn printed_once(&self) -> Vec<Record> {
        let mut out = Vec::new();
        Collector::open(self.options(), &mut Printer::new(&mut out, Default::default()))
            .unwrap()
            .read_once(&AtomicBool::new(false))
            .unwrap();
        serde_json::Deserializer::from_slice(&out).into_iter().map(Result::unwrap).collect()
    }

    fn import(&self, name: &str) -> FileOutcome {
        let path = self.path(name);
        let (file, name) = (File::open(&path).unwrap(), path.display().to_string());
        let log = LogFile {
            file,
            name,
            process: process_of(&path),
            kind: SourceKind::File,
            zone: Some("UTC".into()),
        };
        Import { destination: &self.store, options: &ReadOptions::default(), on_progress: &|_| {} }
            .read(&log)
            .unwrap()
    }

    fn records(&self) -> Vec<Record> {
        let search = Search::of(self.store.everything().unwrap());
        let hits = self.store.page(&search, Order::Asc, None, 100_000).unwrap().hits;
        assert_eq!(self.store.tally(&search, None, 0).unwrap().total().total(), hits.len() as u64);
        hits.into_iter().map(|hit| hit.record).collect()
    }

    /// Sorted, since the order of sources within a millisecond is arbitrary.
    fn messages(&self) -> Vec<String> {
        let mut messages = Vec::from_iter(self.records().into_iter().map(|record| record.message));
        messages.sort();
        messages
    }
}

fn time(millis: i64) -> Time {
    Time::from_millis(1_772_359_200_000 + millis)
}

fn docker(millis: i64, stream: &str, text: &str) -> String {
    let log = json!(text).to_string().replace("\\t", "\\u0009").replace('<', "\\u003c");
    format!("{{\"log\":{log},\"stream\":\"{stream}\",\"time\":\"{}\"}}\n", time(millis))
}

fn out(text: &str) -> String {
    docker(0, "stdout", text)
}

fn cri(rest: &str) -> String {
    format!("2026-03-01T18:00:00.1+08:00 {rest}\n")
}
