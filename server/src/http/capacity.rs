//! Shares out the files that this process may have open, so that tails leave room for other
//! requests, and requests for the store.

use std::sync::Arc;

use logvane_model::{Error, Reason, Result, limits};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// More open files are never needed, and macOS refuses a soft limit that is as high as its hard one.
const ENOUGH_FILES: [u64; 2] = [1 << 20, 10_240];

#[derive(Clone)]
pub struct Capacity {
    pub connections: usize,
    most_tails: usize,
    tails: Arc<Semaphore>,
}

impl Capacity {
    /// A quarter of the files is kept from connections, and another quarter from tails.
    pub fn for_files(files: usize) -> Self {
        let most_tails = limits::FOLLOWERS.min(files / 2);
        Self { connections: files - files / 4, most_tails, tails: Arc::new(Semaphore::new(most_tails)) }
    }

    pub fn admit_tail(&self) -> Result<OwnedSemaphorePermit> {
        self.tails.clone().try_acquire_owned().map_err(|_| {
            let remedy = match self.most_tails {
                limits::FOLLOWERS => "start another server",
                _ => "raise its hard limit of open files, `ulimit -Hn`",
            };
            let message =
                format!("{} tails are open on this server; close some, or {remedy}", self.most_tails);
            Error::unavailable(message).because(Reason::Busy)
        })
    }
}

/// Raises the soft limit of open files, usually 1,024, as far as the hard one allows, and returns it.
pub fn raise_file_limit() -> usize {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap_or((1024, 1024));
    for wanted in ENOUGH_FILES.map(|enough| enough.min(hard)) {
        if wanted <= soft || setrlimit(Resource::RLIMIT_NOFILE, wanted, hard).is_ok() {
            return wanted as usize;
        }
    }
    soft as usize
}
