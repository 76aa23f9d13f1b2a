//! `logvane collect`, and the collector inside `logvane serve`.

mod worker;

use std::{
    io,
    path::PathBuf,
    process::ExitCode,
    sync::{Arc, atomic::AtomicBool},
};

use anyhow::{Context, Result, bail};
use logvane_ingest::{
    ReadOptions,
    collect::{Batches, Collector, KafkaSender, Options, Outlet, Patient, Printer, SmallBatches},
};
use logvane_model::limits::NAME_BYTES;
use logvane_store::{Destination, Store};

pub use self::worker::Worker;
use crate::{
    cli::{Collect, StoreChoice},
    client::Client,
};

const STATE_SUBFOLDER: &str = "collector";
const FOLDER_NAME_BYTES: usize = 255;

pub async fn run(given: Collect) -> Result<ExitCode> {
    let Collect { paths, state, once, host, server, token, kafka, reading, masking, .. } = given;
    let (reading, secrets) = (reading.checked()?, masking.secrets());
    let mut options = options(paths, host, &reading)?;
    let state_for =
        |destination: &str| state.clone().map_or_else(|| default_state(destination), Ok).map(Some);
    let worker = if let Some(url) = server {
        let client = Client::remote(&url, token)?;
        options.state = state_for(client.url().unwrap_or_default())?;
        Worker::start(move |stop| send(options, &Patient { destination: &client, stop, secrets }, once))?
    } else if let Some(kafka) = kafka.settings(&reading)? {
        let [topic] = &kafka.topics[..] else { bail!("a collector sends to one topic; give --topic once") };
        options.state = state_for(&format!("{}-{topic}", kafka.brokers))?;
        let sender = KafkaSender::new(kafka.brokers, topic.clone(), &kafka.options, options.host.clone())?;
        Worker::start(move |stop| {
            let patient = Patient { destination: &sender, stop, secrets };
            collect(options, &mut SmallBatches::new(Batches::new(&patient)), once, stop)
        })?
    } else {
        options.state = state;
        Worker::start(move |stop| {
            let mut printer = Printer::new(io::stdout().lock(), secrets);
            let outcome = collect(options, &mut printer, once, stop);
            printer.failure.map_or(outcome, |failure| Err(failure).context("cannot print"))
        })?
    };
    Ok(if worker.until_signal().await? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Follows local files into a server's own store.
pub fn beside_server(
    paths: Vec<PathBuf>,
    reading: &ReadOptions,
    choice: &StoreChoice,
    store: Arc<Store>,
) -> Result<Option<Worker>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let folder = choice.folder()?;
    let options = Options {
        state: Some(folder.join(STATE_SUBFOLDER).join(format!("store-{:016x}", store.id()))),
        skipped: vec![folder],
        ..options(paths, None, reading)?
    };
    let follow = move |stop: &AtomicBool| {
        send(options, &Patient { destination: &*store, stop, secrets: store.secrets() }, false)
            .inspect_err(|error| tracing::error!("--collect has stopped: {error:#}"))
    };
    Worker::start(follow).map(Some)
}

fn options(paths: Vec<PathBuf>, host: Option<String>, reading: &ReadOptions) -> Result<Options> {
    let own_name = || nix::unistd::gethostname().unwrap_or_default().to_string_lossy().into_owned();
    let host = host.unwrap_or_else(own_name);
    if host.trim().is_empty() || host.len() > NAME_BYTES {
        bail!("the host's name is empty or too long; give one with --host");
    }
    // Each file stays open.
    crate::http::raise_file_limit();
    Ok(Options { paths, skipped: Vec::new(), state: None, host, settings: reading.settings()? })
}

/// Positions hold for one destination: another has none of the records.
fn default_state(destination: &str) -> Result<PathBuf> {
    let data = dirs::data_local_dir().context("this user has no data folder; name a folder with --state")?;
    let name = destination.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
    Ok(data.join("logvane").join(STATE_SUBFOLDER).join(&name[..name.len().min(FOLDER_NAME_BYTES)]))
}

fn send(options: Options, patient: &Patient<'_>, once: bool) -> Result<bool> {
    collect(options, &mut Batches::new(patient), once, patient.stop)
}

/// Says whether every path could be read.
fn collect(options: Options, outlet: &mut dyn Outlet, once: bool, stop: &AtomicBool) -> Result<bool> {
    let collector = Collector::open(options, outlet)?;
    Ok(if once { collector.read_once(stop)? } else { collector.follow(stop).map(|()| true)? })
}
