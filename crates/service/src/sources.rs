//! Sources whose sender does the reading: batches from `logvane import`, and what it must look up.

use logvane_model::{Result, SourceInfo};
use logvane_store::{Batch, Destination, FactKey, FileCheckpoint, Source};

use crate::{Caller, Core, Right, Service};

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
