//! The list of sources, and what `import` and `collect` must look up.

use logvane_model::{Result, SourceInfo};
use logvane_store::{Contents, Destination, FactKey, FileCheckpoint, Source};

use crate::{Caller, Core, Right, Service};

impl Service {
    /// Whether the store has these records of a file.
    pub async fn holds(&self, caller: &Caller, contents: Contents) -> Result<bool> {
        caller.require(Right::Send)?;
        self.blocking(move |core| Ok(core.store.holds(&contents)?)).await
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
