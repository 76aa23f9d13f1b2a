//! Keeps heavy searches and many followers from taking what everyone else needs.

use std::sync::Arc;

use logvane_model::{Error, LogFilter, Reason, Result, limits};
use logvane_store::Cancel;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Selection;
use crate::{Core, Service};

pub struct Turns {
    followers: Arc<Semaphore>,
    queued: Arc<Semaphore>,
    running: Arc<Semaphore>,
}

impl Default for Turns {
    fn default() -> Self {
        let [followers, queued, running] =
            [limits::FOLLOWERS, limits::QUEUED_SEARCHES, limits::RUNNING_SEARCHES]
                .map(|most| Arc::new(Semaphore::new(most)));
        Self { followers, queued, running }
    }
}

impl Turns {
    pub fn seat_follower(&self) -> Result<OwnedSemaphorePermit> {
        let full = format!(
            "{} tails are open on this server; close some, or start another server",
            limits::FOLLOWERS
        );
        self.followers.clone().try_acquire_owned().or(Err(Error::unavailable(full).because(Reason::Busy)))
    }

    pub fn followers(&self) -> usize {
        limits::FOLLOWERS - self.followers.available_permits()
    }

    pub fn searches(&self) -> usize {
        limits::QUEUED_SEARCHES - self.queued.available_permits()
    }

    async fn take_turn(&self) -> Result<[OwnedSemaphorePermit; 2]> {
        let busy = || {
            Error::unavailable(format!("{} searches are under way; try again soon", limits::QUEUED_SEARCHES))
                .because(Reason::Busy)
        };
        let place = self.queued.clone().try_acquire_owned().map_err(|_| busy())?;
        Ok([place, self.running.clone().acquire_owned().await.map_err(|_| busy())?])
    }
}

impl Service {
    /// Runs a read in its turn. Only one with a search in it can be heavy, so only those wait.
    pub(super) async fn searching<T: Send + 'static>(
        &self,
        filter: LogFilter,
        read: impl FnOnce(&Arc<Core>, &mut Selection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let is_heavy = filter.q.as_ref().is_some_and(|search| !search.trim().is_empty());
        self.reading(filter, is_heavy, read).await
    }

    /// The read ends soon after its caller stops waiting for it, as when a request's socket closes.
    pub(crate) async fn reading<T: Send + 'static>(
        &self,
        filter: LogFilter,
        is_heavy: bool,
        read: impl FnOnce(&Arc<Core>, &mut Selection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = if is_heavy { Some(self.0.turns.take_turn().await?) } else { None };
        let unwanted = self.0.stopping.child_token();
        let _while_awaited = unwanted.clone().drop_guard();
        self.blocking(move |core| {
            let (_turn, mut selection) = (turn, Selection::new(core, &filter)?);
            selection.cancel = Cancel::when(move || unwanted.is_cancelled());
            read(core, &mut selection)
        })
        .await
    }
}
