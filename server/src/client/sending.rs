//! Sends records to be stored, and looks up what was sent before.

use std::time::Duration;

use logvane_model::{Count, ErrorKind, Result, SourceId, Stored};
use logvane_operations as operations;
use logvane_service::{Caller, Numbering};
use logvane_store::{Batch, Contents, Destination, FileCheckpoint, LeftOut};
use reqwest::Method;
use tokio::runtime::Handle;

use super::Client;

/// A collector tries again after this, where a server takes a request and never answers.
const INGEST_TIMEOUT: Duration = Duration::from_secs(120);

impl Client {
    pub async fn ingest_lines(&self, numbering: Numbering, lines: String) -> Result<u64> {
        match self {
            Self::Local(service, _) => Ok(service.post_lines(&Caller::LOCAL, numbering, lines).await?.count),
            Self::Remote(remote) => {
                let numbers = [("source", numbering.source), ("position", numbering.position.to_string())];
                let request = remote
                    .request(Method::POST, &["ingest"])
                    .query(&numbers)
                    .header("content-type", "application/x-ndjson");
                Ok(remote.send::<Count>(request.body(lines)).await?.count)
            }
        }
    }
}

/// For an import or a collector, which run on threads that may block.
impl Destination for Client {
    fn store(&self, batch: Batch) -> logvane_store::Result<LeftOut> {
        match self {
            Self::Local(_, store) => store.store(batch),
            Self::Remote(remote) => {
                let request = remote
                    .request(Method::POST, &["ingest"])
                    .header("content-type", Batch::MEDIA_TYPE)
                    .timeout(INGEST_TIMEOUT);
                let Stored { expired, repeated, known, .. } =
                    Handle::current().block_on(remote.send(request.body(batch.to_bytes())))?;
                Ok(LeftOut { expired, repeated, known })
            }
        }
    }

    fn checkpoints(&self, fingerprint: u64) -> logvane_store::Result<Vec<FileCheckpoint>> {
        match self {
            Self::Local(_, store) => store.checkpoints(fingerprint),
            Self::Remote(remote) => {
                let request = remote.request(Method::GET, &["ingest", "files", &fingerprint.to_string()]);
                Ok(Handle::current().block_on(remote.send(request.timeout(INGEST_TIMEOUT)))?)
            }
        }
    }

    fn forget(&self, source: SourceId) -> logvane_store::Result<()> {
        Handle::current().block_on(self.call(operations::forget_source(source.to_string(), false)))?;
        Ok(())
    }

    fn holds(&self, contents: &Contents) -> logvane_store::Result<bool> {
        match self {
            Self::Local(_, store) => store.holds(contents),
            Self::Remote(remote) => {
                let request = remote.request(Method::POST, &["ingest", "held"]).json(contents);
                match Handle::current().block_on(remote.send(request.timeout(INGEST_TIMEOUT))) {
                    // A server that cannot be asked gets what it got before: each file once.
                    Err(error) if error.kind == ErrorKind::NotFound => Ok(contents.beginning.is_none()),
                    held => Ok(held?),
                }
            }
        }
    }
}
