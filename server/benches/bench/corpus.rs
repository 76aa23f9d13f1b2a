//! The log files of one run, and a plain pass over their records that involves no store.

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use logvane_model::Time;
use logvane_parse::{Event, Parser, Settings};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::{
    measure::megabytes_under,
    workload::{self, Shape},
};

const CHUNK_BYTES: usize = 1 << 20;

pub struct Corpus {
    /// A file, or a folder of them.
    pub path: PathBuf,
    pub records: u64,
    pub bytes: u64,
    /// Holds the file if it was generated.
    generated: Option<TempDir>,
}

pub struct Logged<'a> {
    pub time: Time,
    pub event: Event<'a>,
    pub file: &'a Path,
}

impl Corpus {
    pub fn generated(shape: Shape, seed: u64, records: u64) -> Result<Self> {
        let folder = TempDir::new()?;
        let path = folder.path().join("flink.log");
        let mut file = BufWriter::new(File::create(&path)?);
        workload::write(&mut file, shape, seed, records)?;
        // Or writing it back would compete with what is timed.
        let file = file.into_inner()?;
        file.sync_all()?;
        Ok(Self { path, records, bytes: file.metadata()?.len(), generated: Some(folder) })
    }

    pub fn real(path: &Path) -> Result<Self> {
        let bytes = (megabytes_under(path) * 1e6) as u64;
        let (corpus, mut records) = (Self { path: path.into(), records: 0, bytes, generated: None }, 0);
        corpus.scan(|_| records += 1)?;
        ensure!(records > 0, "{} has no records; BENCH_LOG takes a whole path", path.display());
        Ok(Self { records, ..corpus })
    }

    pub fn is_generated(&self) -> bool {
        self.generated.is_some()
    }

    pub fn scan(&self, mut take: impl FnMut(Logged<'_>)) -> Result<()> {
        for entry in WalkDir::new(&self.path).sort_by_file_name() {
            let file = entry?.into_path();
            if !file.is_file() {
                continue;
            }
            let (mut reader, mut parser) =
                (BufReader::new(File::open(&file)?), Parser::new(&Settings::utc())?);
            let (mut text, mut lines, mut at_end, mut time) = (String::new(), Vec::new(), false, None);
            while !at_end {
                lines.clear();
                while lines.len() < CHUNK_BYTES && reader.read_until(b'\n', &mut lines)? > 0 {}
                at_end = lines.is_empty();
                text.push_str(&String::from_utf8_lossy(&lines));
                // Lines before the first time take that time.
                if time.is_none() {
                    parser.split(&text, true, |_, event| time = time.or(event.time));
                }
                let consumed = parser.split(&text, at_end, |_, event| {
                    time = event.time.or(time);
                    take(Logged { time: time.unwrap_or_else(Time::now), event, file: &file });
                });
                text.drain(..consumed.bytes);
            }
        }
        Ok(())
    }
}
