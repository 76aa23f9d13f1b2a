//! The collector's thread, and how it is stopped.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use tokio::{
    runtime::Handle,
    signal::unix::{SignalKind, signal},
    sync::oneshot,
};

/// Leaving sooner than the destination answers is as safe as a crash.
const LAST_SEND: Duration = Duration::from_secs(5);

pub struct Worker {
    stop: Arc<AtomicBool>,
    outcome: oneshot::Receiver<Result<bool>>,
}

impl Worker {
    /// Not on the runtime's blocking pool, which would wait at exit for a stalled destination.
    pub fn start(work: impl FnOnce(&AtomicBool) -> Result<bool> + Send + 'static) -> Result<Self> {
        let (stop, (done, outcome), runtime) =
            (Arc::new(AtomicBool::new(false)), oneshot::channel(), Handle::current());
        let seen_by_thread = stop.clone();
        thread::Builder::new().name("collector".into()).spawn(move || {
            let _entered = runtime.enter();
            drop(done.send(work(&seen_by_thread)));
        })?;
        Ok(Self { stop, outcome })
    }

    pub async fn until_signal(mut self) -> Result<bool> {
        let (mut interrupted, mut terminated) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        tokio::select! {
            outcome = &mut self.outcome => return outcome.context("the collector met a fault of its own")?,
            _ = interrupted.recv() => {}
            _ = terminated.recv() => {}
        }
        self.stop().await;
        Ok(true)
    }

    pub async fn stop(self) {
        self.stop.store(true, Ordering::Relaxed);
        if !matches!(tokio::time::timeout(LAST_SEND, self.outcome).await, Ok(Ok(Ok(_)))) {
            tracing::warn!("the collector stopped before all was sent; its next run sends the rest");
        }
    }
}
