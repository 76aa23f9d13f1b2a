//! The memory that posts may take: as they were sent, and while they are unpacked and parsed.

use std::{pin::pin, sync::Arc, time::Duration};

use futures::{Stream, TryStreamExt};
use logvane_model::{Error, Result, limits};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A post up to this size is small.
pub const SMALL_BYTES: usize = 1 << 20;
/// Each post that is worked on alone takes a thread and a writer, however little it has.
const LEAST_WORK_BYTES: usize = 16 << 20;

/// A permit is a byte. Small posts have memory of their own, so that large ones never hold them up.
pub struct Budget {
    small: Arc<Semaphore>,
    large: Arc<Semaphore>,
    work: Arc<Semaphore>,
}

pub struct Body {
    pub bytes: Vec<u8>,
    _room: OwnedSemaphorePermit,
}

impl Default for Budget {
    fn default() -> Self {
        let sizes = [limits::SMALL_POSTS_BYTES, limits::LARGE_POSTS_BYTES, limits::BATCH_BYTES];
        let [small, large, work] = sizes.map(|bytes| Arc::new(Semaphore::new(bytes)));
        Self { small, large, work }
    }
}

impl Body {
    pub fn is_small(&self) -> bool {
        self.bytes.len() <= SMALL_BYTES
    }
}

impl Budget {
    /// A small body is charged as it comes, so that a sender that stalls holds only what it has sent.
    /// A large one waits for all of its room at once, or several could each wait for another's.
    pub async fn read(
        &self,
        length: Option<usize>,
        chunks: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<Body> {
        let most = length.unwrap_or(limits::BATCH_BYTES);
        let too_large = || {
            Error::too_large(format!(
                "the body is over {} MiB; send less at a time",
                limits::BATCH_BYTES >> 20
            ))
        };
        if most > limits::BATCH_BYTES {
            return Err(too_large());
        }
        let (mut chunks, mut bytes, mut room) = (pin!(chunks), Vec::new(), self.take_small(0)?);
        while let Some(chunk) = chunks.try_next().await? {
            let needed = bytes.len() + chunk.as_ref().len();
            if needed > most {
                return Err(too_large());
            } else if needed <= SMALL_BYTES {
                room.merge(self.take_small(chunk.as_ref().len())?);
            } else if bytes.len() <= SMALL_BYTES {
                room = wait_for(&self.large, most).await?;
                bytes.reserve_exact(most - bytes.len());
            }
            bytes.extend_from_slice(chunk.as_ref());
        }
        drop(room.split(room.num_permits() - bytes.len()));
        Ok(Body { bytes, _room: room })
    }

    pub fn hold_small(&self, bytes: Vec<u8>) -> Result<Body> {
        Ok(Body { _room: self.take_small(bytes.len())?, bytes })
    }

    pub async fn room_to_work(&self, bytes: usize) -> Result<OwnedSemaphorePermit> {
        wait_for(&self.work, bytes.max(LEAST_WORK_BYTES)).await
    }

    fn take_small(&self, bytes: usize) -> Result<OwnedSemaphorePermit> {
        self.small.clone().try_acquire_many_owned(bytes as u32).map_err(|_| busy())
    }
}

async fn wait_for(room: &Arc<Semaphore>, bytes: usize) -> Result<OwnedSemaphorePermit> {
    let patience = Duration::from_secs(limits::POST_WAIT_SECONDS);
    let taken = tokio::time::timeout(patience, room.clone().acquire_many_owned(bytes as u32)).await;
    taken.ok().and_then(|taken| taken.ok()).ok_or_else(busy)
}

fn busy() -> Error {
    Error::unavailable(
        "this server has more posts than it can take now, and stored none of this one; send it again",
    )
}
