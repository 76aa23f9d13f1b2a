//! Flink's own log files: listing them, and pulling one into the store on request.
//!
//! Flink sends only whole files and copies each through its JobManager, so nothing here polls.

use std::{collections::HashMap, path::Path, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream};
use jiff::{Timestamp, tz::TimeZone};
use logvane_flink::Client;
use logvane_ingest::{Import, LogFile, process_of};
use logvane_model::{Error, FileOutcome, FlinkProcess, Pull, PullState, Reason, Result};
use logvane_store::{Fact, FactKey, Source, SourceKind};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;

use super::flink_error;
use crate::{Caller, Core, Right, Service};

const LISTINGS_AT_ONCE: usize = 8;

/// The pulls that are running or have failed. Those that are done are in the store.
#[derive(Default)]
pub(crate) struct Pulls(Mutex<HashMap<Wanted, Pull>>);

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Wanted {
    cluster: String,
    process: String,
    file: String,
}

impl Wanted {
    fn new(cluster: &str, process: &str, file: &str) -> Self {
        Self { cluster: cluster.into(), process: process.into(), file: file.into() }
    }
}

/// The latest pull of a file that was done.
#[derive(Serialize, Deserialize)]
struct Pulled {
    wanted: Wanted,
    bytes_read: u64,
    outcome: FileOutcome,
}

impl Fact for Pulled {
    const KIND: &'static str = "pulled";

    fn key(&self) -> FactKey {
        FactKey::of(&self.wanted)
    }
}

impl Core {
    fn latest_pull(&self, wanted: &Wanted) -> Result<Option<Pull>> {
        if let Some(pull) = self.pulls.0.lock().get(wanted) {
            return Ok(Some(pull.clone()));
        }
        let catalog = self.store.catalog();
        let Some(Pulled { bytes_read, outcome, .. }) = catalog.get(&FactKey::of(wanted))? else {
            return Ok(None);
        };
        let is_forgotten = match outcome.source {
            Some(source) => catalog.get::<Source>(&FactKey::ALL.number(source.0))?.is_none(),
            None => false,
        };
        Ok((!is_forgotten).then_some(Pull { bytes_read, state: PullState::Done { outcome } }))
    }
}

impl Pulls {
    fn update(&self, wanted: &Wanted, change: impl FnOnce(&mut Pull)) {
        self.0.lock().get_mut(wanted).map(change);
    }
}

impl Service {
    /// The JobManager, then the TaskManagers.
    pub async fn flink_processes(&self, caller: &Caller, cluster: &str) -> Result<Vec<FlinkProcess>> {
        caller.require(Right::Read)?;
        let client = self.0.clusters.client(cluster)?;
        let mut ids = client.task_managers().await.map_err(|error| match error.is_not_found() {
            true => Error::not_found(format!(
                "{cluster} lists no processes. A History Server keeps no log files; use `logvane import` on saved ones"
            )).because(Reason::NoProcesses),
            false => flink_error(error),
        })?;
        ids.sort();
        ids.insert(0, FlinkProcess::JOB_MANAGER.into());
        // Flink gives a process's log page only in the name of a job.
        let job = client.jobs().await.unwrap_or_default().pop().map(|job| job.id);
        let describe = async |id: String| {
            let listed = client.log_files(&id).await;
            let problem = listed.as_ref().err().map(ToString::to_string);
            let files = listed.unwrap_or_default();
            FlinkProcess { flink_url: client.log_page(&id, job.as_deref()).await, id, files, problem }
        };
        let listings: Vec<_> = ids.into_iter().map(&describe).collect();
        let mut processes: Vec<FlinkProcess> =
            stream::iter(listings).buffered(LISTINGS_AT_ONCE).collect().await;
        let cluster = cluster.to_owned();
        self.blocking(move |core| {
            for process in &mut processes {
                for file in &mut process.files {
                    file.pull = core.latest_pull(&Wanted::new(&cluster, &process.id, &file.name))?;
                }
            }
            Ok(processes)
        })
        .await
    }

    /// Starts a pull in the background, unless one of this file is running.
    pub async fn pull(&self, caller: &Caller, cluster: &str, process: &str, file: &str) -> Result<Pull> {
        caller.require(Right::Operate)?;
        let (client, wanted) = (self.0.clusters.client(cluster)?, Wanted::new(cluster, process, file));
        if !client.log_files(process).await.map_err(flink_error)?.iter().any(|listed| listed.name == file) {
            return Err(Error::not_found(format!(
                "{process} has no log file `{file}`; list its files again"
            ))
            .because(Reason::NoSuchFile)
            .about(file));
        }
        let mut pulls = self.0.pulls.0.lock();
        if let Some(running) = pulls.get(&wanted).filter(|pull| pull.state == PullState::Running) {
            return Ok(running.clone());
        }
        let pull = Pull { bytes_read: 0, state: PullState::Running };
        pulls.insert(wanted.clone(), pull.clone());
        let service = self.clone();
        self.spawn(async move {
            let (pulls, fetched) = (&service.0.pulls, service.fetch(&client, &wanted).await);
            match fetched {
                Ok(()) => _ = pulls.0.lock().remove(&wanted),
                Err(error) => {
                    pulls.update(&wanted, |pull| pull.state = PullState::Failed { problem: error.message })
                }
            }
        });
        Ok(pull)
    }

    pub async fn pull_progress(
        &self,
        caller: &Caller,
        cluster: &str,
        process: &str,
        file: &str,
    ) -> Result<Option<Pull>> {
        caller.require(Right::Read)?;
        let wanted = Wanted::new(cluster, process, file);
        self.blocking(move |core| core.latest_pull(&wanted)).await
    }

    /// The file goes through a temporary copy, since telling what is new in it takes two readings.
    async fn fetch(&self, client: &Client, wanted: &Wanted) -> Result<()> {
        let Wanted { cluster, process, file } = wanted;
        let cannot_copy =
            |error| Error::unavailable(format!("cannot copy {file} to the temporary folder: {error}"));
        let mut copy = tokio::fs::File::from_std(tempfile::tempfile().map_err(cannot_copy)?);
        let mut chunks = client.log_file(process, file).await.map_err(flink_error)?;
        let cut_off =
            |error| Error::unavailable(format!("Flink stopped sending {file}: {error}; pull it again"));
        let mut bytes_read = 0;
        while let Some(chunk) = chunks.try_next().await.map_err(cut_off)? {
            copy.write_all(&chunk).await.map_err(cannot_copy)?;
            bytes_read += chunk.len() as u64;
            self.0.pulls.update(wanted, |pull| pull.bytes_read = bytes_read);
        }
        copy.flush().await.map_err(cannot_copy)?;

        let log = LogFile {
            file: copy.into_std().await,
            name: format!("flink:{cluster}/{process}/{file}"),
            process: format!("{cluster}/{}", process_of(&Path::new(process).join(file))),
            kind: SourceKind::Pulled,
            zone: client.utc_offset_seconds().await.ok().flatten().and_then(zone_unless_local),
        };
        let wanted = wanted.clone();
        let import = move |core: &Arc<Core>| {
            let import = Import { destination: &*core.store, options: &core.reading, on_progress: &|_| {} };
            let outcome =
                import.read(&log).map_err(|error| Error::invalid(format!("{}: {error}", log.name)))?;
            core.announce_stored();
            Ok(core.store.catalog().put(&Pulled { wanted, bytes_read, outcome })?)
        };
        self.blocking(import).await
    }
}

/// Flink tells only an offset. Where that is this machine's, its zone also knows when clocks change.
fn zone_unless_local(seconds: i32) -> Option<String> {
    let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
    (TimeZone::system().to_offset(Timestamp::now()).seconds() != seconds)
        .then(|| format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60))
}
