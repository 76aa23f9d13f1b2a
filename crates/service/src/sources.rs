//! Sources that are pushed: batches from `import` and `collect`, what those must look up, and lines.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use logvane_ingest::{Form, store_numbered};
use logvane_model::{Error, Result, SourceInfo, limits};
use logvane_parse::Parser;
use logvane_store::{Batch, Destination, FactKey, FileCheckpoint, Source};

use crate::{Caller, Core, Right, Service, check_name};

/// How a sender numbers its lines: from 0 with no holes, under a name that it never uses again.
pub struct Numbering {
    pub source: String,
    /// The number of the first line.
    pub position: u64,
}

/// Whose lines they are.
pub enum Sender {
    /// Each line is a record, and a resend adds nothing.
    Numbering(Numbering),
    /// Text or JSON with no numbers, which a resend stores again.
    Named(String, Form),
}

impl From<Numbering> for Sender {
    fn from(numbering: Numbering) -> Self {
        Self::Numbering(numbering)
    }
}

impl Service {
    /// Stores a batch in its wire form. Returns how many records it holds, once they are durable.
    pub async fn ingest(&self, caller: &Caller, batch: impl AsRef<[u8]> + Send + 'static) -> Result<u64> {
        caller.require(Right::Send)?;
        self.blocking(move |core| {
            let batch = Batch::from_bytes(batch.as_ref())?;
            let records = batch.records();
            core.store.store(batch)?;
            core.announce_stored();
            Ok(records)
        })
        .await
    }

    /// Returns how many records the lines are, once they are durable.
    pub async fn ingest_lines(
        &self,
        caller: &Caller,
        sender: impl Into<Sender>,
        body: impl AsRef<[u8]> + Send + 'static,
        is_gzipped: bool,
    ) -> Result<u64> {
        caller.require(Right::Send)?;
        let sender = sender.into();
        let (Sender::Numbering(Numbering { source, .. }) | Sender::Named(source, _)) = &sender;
        check_name("source", source)?;
        if matches!(&sender, Sender::Numbering(numbering) if numbering.position > i64::MAX as u64) {
            return Err(Error::invalid("`position` is too large; number lines from 0"));
        }
        self.blocking(move |core| {
            let unzipped = is_gzipped.then(|| gunzip(body.as_ref())).transpose()?;
            let parser = core.reading.settings().and_then(|settings| Parser::new(&settings));
            let mut parser = parser.map_err(|error| Error::internal(error.to_string()))?;
            let text = String::from_utf8_lossy(unzipped.as_deref().unwrap_or(body.as_ref()));
            let records = match &sender {
                Sender::Numbering(Numbering { source, position }) => {
                    store_numbered(&core.store, &mut parser, source, *position, &text)
                }
                Sender::Named(name, form) => core.senders.store(&core.store, &mut parser, name, *form, &text),
            }?;
            core.announce_stored();
            Ok(records)
        })
        .await
    }

    /// The files read before that start the same way.
    pub async fn checkpoints(&self, caller: &Caller, fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        caller.require(Right::Send)?;
        self.blocking(move |core| Ok(core.store.checkpoints(fingerprint)?)).await
    }

    /// For code in this process that writes to the store by itself.
    pub fn announce_stored(&self) {
        self.0.announce_stored();
    }

    /// Every source, by name.
    pub async fn sources(&self, caller: &Caller) -> Result<Vec<SourceInfo>> {
        caller.require(Right::Read)?;
        self.blocking(|core| {
            let mut sources: Vec<Source> = core.store.catalog().list(&FactKey::ALL)?;
            sources.sort_by(|a, b| (&a.name, a.first_seen).cmp(&(&b.name, b.first_seen)));
            Ok(sources
                .into_iter()
                .map(|Source { id, name, first_seen }| SourceInfo { id, name, first_seen })
                .collect())
        })
        .await
    }
}

impl Core {
    /// Lets followers see at once what was just stored.
    pub(crate) fn announce_stored(&self) {
        self.progress.clear();
        self.live.wake_followers();
    }
}

fn gunzip(body: &[u8]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    let read = MultiGzDecoder::new(body).take(limits::BATCH_BYTES as u64 + 1).read_to_end(&mut text);
    if read.map_err(|error| Error::invalid(format!("the body is not gzip, as its header says: {error}")))?
        > limits::BATCH_BYTES
    {
        return Err(Error::too_large(format!(
            "the body unpacks to over {} MiB; send less at a time",
            limits::BATCH_BYTES >> 20
        )));
    }
    Ok(text)
}
