//! Takes posts within one budget of memory. Small ones share a commit, and large ones take turns.

mod budget;
mod shared;

use std::{
    collections::HashMap,
    io::Read,
    sync::{Arc, Weak},
};

use flate2::read::MultiGzDecoder;
use futures::{Stream, stream};
use logvane_ingest::{Form, Numbering, Post, Round, Senders};
use logvane_model::{Error, Result, Stored, limits};
use parking_lot::Mutex;
use tokio::sync::{Mutex as Turn, OwnedMutexGuard};

use self::{
    budget::{Body, Budget, SMALL_BYTES},
    shared::SharedCommits,
};
use crate::{Caller, Core, Right, Service, check_name};

/// How large a gzipped post turns out is not known. Most are under the first of these.
const UNPACKED_BYTES: [usize; 2] = [16 << 20, limits::BATCH_BYTES];
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Turns that nobody holds are cleared away once there are this many.
const KEPT_TURNS: usize = 4096;

#[derive(Default)]
pub(crate) struct Posts {
    budget: Budget,
    shared: SharedCommits,
    senders: Senders,
    /// By the name of a source that numbers its lines.
    turns: Mutex<HashMap<String, Weak<Turn<()>>>>,
}

/// A post that has been read. It holds its memory and its source's turn until it is stored, even if
/// its sender has gone.
struct Received {
    post: Post,
    body: Body,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Service {
    /// Answers once the records are durable. `length` is what the request says that its body has.
    pub async fn post(
        &self,
        caller: &Caller,
        post: Post,
        length: Option<usize>,
        chunks: impl Stream<Item = Result<impl AsRef<[u8]>>>,
    ) -> Result<Stored> {
        caller.require(Right::Send)?;
        check(&post)?;
        let posts = &self.0.posts;
        let mut body = posts.budget.read(length, chunks).await?;
        if body.is_small()
            && is_gzip(&body.bytes)
            && let Some(bytes) = gunzip(&body.bytes, SMALL_BYTES)?
        {
            body = posts.budget.hold_small(bytes)?;
        }
        let received = Received { _turn: posts.turn_of(&post).await, post, body };
        if received.body.is_small() && !is_gzip(&received.body.bytes) {
            self.store_shared(received).await
        } else {
            self.store_alone(received).await
        }
    }

    /// For lines that are made in this process.
    pub async fn post_lines(&self, caller: &Caller, numbering: Numbering, lines: String) -> Result<Stored> {
        let post = Post::Numbered(numbering, Form::default());
        self.post(caller, post, Some(lines.len()), stream::iter([Ok(lines)])).await
    }

    async fn store_alone(&self, received: Received) -> Result<Stored> {
        let received = Arc::new(received);
        let (bytes, is_packed) = (received.body.bytes.len(), is_gzip(&received.body.bytes));
        for most in UNPACKED_BYTES {
            let room = self.0.posts.budget.room_to_work(if is_packed { most } else { bytes }).await?;
            let received = received.clone();
            let store = move |core: &Arc<Core>| {
                let (_room, sent) = (room, &received.body.bytes);
                let unpacked = if is_packed { gunzip(sent, most)? } else { None };
                if is_packed && unpacked.is_none() {
                    return Ok(None);
                }
                core.store_together([(&received.post, &unpacked.as_ref().unwrap_or(sent)[..])])?
                    .pop()
                    .transpose()
            };
            if let Some(stored) = self.blocking(store).await? {
                return Ok(stored);
            }
        }
        Err(Error::too_large(format!(
            "the body unpacks to over {} MiB; send less at a time",
            limits::BATCH_BYTES >> 20
        )))
    }
}

impl Core {
    /// One commit, and a reply for each post. One that is refused costs the others nothing.
    fn store_together<'a>(
        &self,
        posts: impl IntoIterator<Item = (&'a Post, &'a [u8])>,
    ) -> Result<Vec<Result<Stored>>> {
        let settings = self.reading.settings().map_err(|error| Error::internal(error.to_string()))?;
        let (mut round, mut replies) = (Round::new(&self.store, &self.posts.senders, settings)?, Vec::new());
        for (post, body) in posts {
            replies.push(round.add(post, body)?);
        }
        round.commit()?;
        self.announce_stored();
        Ok(replies)
    }
}

impl Posts {
    async fn turn_of(&self, post: &Post) -> Option<OwnedMutexGuard<()>> {
        let Post::Numbered(Numbering { source, .. }, _) = post else { return None };
        let turn = {
            let mut turns = self.turns.lock();
            if turns.len() >= KEPT_TURNS {
                turns.retain(|_, turn| turn.strong_count() > 0);
            }
            let turn = turns.get(source).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(source.clone(), Arc::downgrade(&turn));
            turn
        };
        Some(turn.lock_owned().await)
    }
}

fn check(post: &Post) -> Result<()> {
    match post {
        Post::Numbered(Numbering { position, .. }, _) if *position > i64::MAX as u64 => {
            Err(Error::invalid("`position` is too large; number lines from 0"))
        }
        Post::Numbered(Numbering { source, .. }, _) | Post::Named(source, _) => check_name("source", source),
        Post::Batch => Ok(()),
    }
}

/// As with a file, its first bytes tell.
fn is_gzip(body: &[u8]) -> bool {
    body.starts_with(&GZIP_MAGIC)
}

/// `None` if it unpacks to over `most` bytes.
fn gunzip(body: &[u8], most: usize) -> Result<Option<Vec<u8>>> {
    // Growing a large one would hold it twice. Pages that are not written take no memory.
    let mut text = Vec::with_capacity(if most > SMALL_BYTES { most + 1 } else { 0 });
    let read = MultiGzDecoder::new(body).take(most as u64 + 1).read_to_end(&mut text);
    let length = read.map_err(|error| {
        Error::invalid(format!("the body is gzip that is damaged or cut short: {error}; send it again"))
    })?;
    Ok((length <= most).then_some(text))
}
