//! Waits for a destination that is down. The caller reads nothing meanwhile, so its memory is bounded.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use logvane_model::{Error, ErrorKind, SourceId};
use logvane_parse::Secrets;
use logvane_store::{Batch, Contents, Destination, FileCheckpoint, LeftOut, Result};

const RETRY_AFTER: Duration = Duration::from_millis(500);
const REMIND_EVERY: Duration = Duration::from_secs(60);

pub struct Patient<'a> {
    pub destination: &'a dyn Destination,
    /// Ends the wait, with the error.
    pub stop: &'a AtomicBool,
    pub secrets: Secrets,
}

impl Patient<'_> {
    fn insist<T>(&self, call: impl Fn() -> Result<T>) -> Result<T> {
        let mut reminded: Option<Instant> = None;
        loop {
            let error = match call() {
                Ok(answer) => {
                    reminded.inspect(|_| tracing::info!("the destination is back; sending goes on"));
                    return Ok(answer);
                }
                Err(error) => Error::from(error),
            };
            // A refusal would only be repeated.
            if !matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Internal)
                || self.stop.load(Ordering::Relaxed)
            {
                return Err(error.into());
            }
            if reminded.is_none_or(|reminded| reminded.elapsed() >= REMIND_EVERY) {
                tracing::warn!("{error}; waiting, and the logs stay in their files meanwhile");
                reminded = Some(Instant::now());
            }
            thread::sleep(RETRY_AFTER);
        }
    }
}

impl Destination for Patient<'_> {
    fn store(&self, batch: Batch) -> Result<LeftOut> {
        let left_out = self.insist(|| self.destination.store(batch.clone()))?;
        if left_out.expired > 0 {
            tracing::warn!(
                "{} records are older than the server keeps, and were not stored",
                left_out.expired
            );
        }
        Ok(left_out)
    }

    fn checkpoints(&self, fingerprint: u64) -> Result<Vec<FileCheckpoint>> {
        self.insist(|| self.destination.checkpoints(fingerprint))
    }

    fn forget(&self, source: SourceId) -> Result<()> {
        self.insist(|| self.destination.forget(source))
    }

    fn holds(&self, contents: &Contents) -> Result<bool> {
        self.insist(|| self.destination.holds(contents))
    }

    fn secrets(&self) -> Secrets {
        self.secrets
    }
}
