//! Lets the small posts that arrive together share one commit, which costs more than they do.

use std::{
    mem,
    time::{Duration, Instant},
};

use logvane_model::{Error, Result, Stored};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::Received;
use crate::Service;

/// While several senders are at work, a commit waits for as long as posts keep coming this closely.
const GAP: Duration = Duration::from_millis(10);
const LONGEST_WAIT: Duration = Duration::from_millis(50);
/// Several are taken to be at work for this long after two posts met. A lone sender never waits.
const COMPANY_LASTS: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct SharedCommits(Mutex<Queue>);

#[derive(Default)]
struct Queue {
    waiting: Vec<(Received, oneshot::Sender<Result<Stored>>)>,
    /// The posts that are waiting or being stored.
    unanswered: usize,
    has_worker: bool,
    last_met: Option<Instant>,
}

impl Service {
    pub(super) async fn store_shared(&self, received: Received) -> Result<Stored> {
        let (answer, reply) = oneshot::channel();
        let needs_worker = {
            let mut queue = self.0.posts.shared.0.lock();
            queue.waiting.push((received, answer));
            queue.unanswered += 1;
            if queue.unanswered > 1 {
                queue.last_met = Some(Instant::now());
            }
            !mem::replace(&mut queue.has_worker, true)
        };
        if needs_worker {
            self.0.tasks.spawn(self.clone().commit_waiting());
        }
        reply.await.unwrap_or_else(|_| Err(Error::unavailable("the server is stopping; send this again")))
    }

    async fn commit_waiting(self) {
        let queue = &self.0.posts.shared.0;
        loop {
            self.await_company().await;
            let (posts, answers): (Vec<_>, Vec<_>) = mem::take(&mut queue.lock().waiting).into_iter().unzip();
            let stored = self.blocking(move |core| {
                core.store_together(posts.iter().map(|it| (&it.post, &it.body.bytes[..])))
            });
            let replies = stored.await.unwrap_or_else(|error| vec![Err(error); answers.len()]);

            let mut queue = queue.lock();
            queue.unanswered -= answers.len();
            // A sender that has gone needs no answer.
            answers.into_iter().zip(replies).for_each(|(answer, reply)| drop(answer.send(reply)));
            if queue.waiting.is_empty() {
                queue.has_worker = false;
                return;
            }
        }
    }

    async fn await_company(&self) {
        let (queue, began) = (&self.0.posts.shared.0, Instant::now());
        let has_company = queue.lock().last_met.is_some_and(|met| met.elapsed() < COMPANY_LASTS);
        let mut seen = 0;
        while has_company && began.elapsed() < LONGEST_WAIT {
            let waiting = queue.lock().waiting.len();
            if mem::replace(&mut seen, waiting) == waiting {
                return;
            }
            tokio::time::sleep(GAP).await;
        }
    }
}
