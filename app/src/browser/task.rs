//! Background work that ends with whatever holds it.

use std::time::Duration;

use futures::{
    FutureExt,
    channel::oneshot,
    future::{AbortHandle, abortable},
};
use leptos::{prelude::*, task::spawn_local};

/// Dropping it stops the work, and cancels any request that the work is waiting for.
pub struct Task(AbortHandle);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + 'static) -> Self {
        let (work, handle) = abortable(work.boxed_local());
        spawn_local(work.map(drop));
        Self(handle)
    }

    /// Runs until the calling effect runs again, or its component goes.
    pub fn spawn_until_cleanup(work: impl Future<Output = ()> + 'static) {
        let task = Self::spawn(work);
        on_cleanup(move || drop(task));
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub async fn sleep(millis: u32) {
    let (wake, woken) = oneshot::channel();
    set_timeout(move || _ = wake.send(()), Duration::from_millis(millis.into()));
    _ = woken.await;
}
