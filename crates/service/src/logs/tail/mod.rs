//! The live tail: when a follower looks for news, and when it is answered.

mod follower;
mod marks;
mod members;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use logvane_model::{Error, Reason, Result, TailMessage, TailRequest};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, watch};

use self::follower::Follower;
pub(super) use self::{follower::News, marks::positions_in};
use super::check_limit;
use crate::{Caller, Core, Right, Service};

/// How often the store is asked for what other servers and imports have added.
const STORE_POLL: Duration = Duration::from_millis(500);
const HEARTBEAT: Duration = Duration::from_secs(10);
/// Between the messages of a tail that is for a screen.
const SCREEN_PACE: Duration = Duration::from_millis(100);

pub struct Tail {
    service: Service,
    caller: Caller,
    _seat: OwnedSemaphorePermit,
    follower: Arc<Mutex<Follower>>,
    woken: watch::Receiver<()>,
    history: Option<TailMessage>,
    /// `None` until the first message, which comes at once.
    sent: Option<Instant>,
    pace: Duration,
}

impl Service {
    pub async fn tail(&self, caller: &Caller, request: TailRequest) -> Result<Tail> {
        caller.require(Right::Read)?;
        check_limit(request.backlog.max(request.most.unwrap_or(0)))?;
        let pace = request.most.map(|_| SCREEN_PACE);
        let (seat, woken) = (self.0.turns.seat_follower()?, self.0.live.follow());
        let (follower, history) = self.blocking(move |core| Follower::start(core, request)).await?;
        Ok(Tail {
            service: self.clone(),
            caller: caller.clone(),
            _seat: seat,
            follower: Arc::new(follower.into()),
            woken,
            history,
            sent: None,
            pace: pace.unwrap_or_default(),
        })
    }
}

impl Tail {
    /// Waits for the next message. After an error the tail is over, and its marks still hold.
    /// A call that is cancelled ends the tail too, since it may have moved them.
    pub async fn next(&mut self) -> Result<TailMessage> {
        if let Some(history) = self.history.take() {
            self.sent = Some(Instant::now());
            return Ok(history);
        }
        if let Some(early) = self.sent.and_then(|sent| self.pace.checked_sub(sent.elapsed())) {
            tokio::time::sleep(early).await;
        }
        loop {
            self.service.confirm(&self.caller).await?;
            self.woken.mark_unchanged();
            let (follower, is_heartbeat_due) =
                (self.follower.clone(), self.sent.is_none_or(|sent| sent.elapsed() >= HEARTBEAT));
            let round = move |core: &Arc<Core>| follower.lock().round(core, is_heartbeat_due);
            if let Some(message) = self.service.blocking(round).await? {
                self.sent = Some(Instant::now());
                return Ok(message);
            }
            let woken = tokio::time::timeout(STORE_POLL, self.woken.changed());
            if self.service.0.stopping.run_until_cancelled(woken).await.is_none() {
                return Err(Error::unavailable("the server is stopping; connect again and resume")
                    .because(Reason::Stopping));
            }
        }
    }
}
