//! Passes a command's output on unchanged, and keeps a bounded copy.

use std::sync::{Arc, Mutex};

use logvane_model::limits;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    task::JoinHandle,
};

const CHUNK_BYTES: usize = 16 << 10;

pub struct Relay {
    captured: Arc<Mutex<Captured>>,
    task: JoinHandle<()>,
}

#[derive(Default)]
struct Captured {
    /// The end of the output.
    last: Vec<u8>,
    /// How much of that has not been taken.
    new: usize,
}

impl Relay {
    pub fn start(
        from: Option<impl AsyncRead + Unpin + Send + 'static>,
        mut to: impl AsyncWrite + Unpin + Send + 'static,
    ) -> Self {
        let captured = Arc::<Mutex<Captured>>::default();
        let shared = captured.clone();
        let task = tokio::spawn(async move {
            let (Some(mut from), mut chunk) = (from, vec![0; CHUNK_BYTES]) else { return };
            while let Ok(length @ 1..) = from.read(&mut chunk).await {
                if let Ok(mut captured) = shared.lock() {
                    captured.add(&chunk[..length]);
                }
                // Closing the pipe tells the command that its reader has gone, as it would without us.
                if to.write_all(&chunk[..length]).await.and(to.flush().await).is_err() {
                    return;
                }
            }
        });
        Self { captured, task }
    }

    pub async fn finish(&mut self) -> bool {
        (&mut self.task).await.is_ok()
    }

    pub fn take_new(&self) -> Vec<u8> {
        let Ok(mut captured) = self.captured.lock() else { return Vec::new() };
        let start = captured.last.len().saturating_sub(std::mem::take(&mut captured.new));
        captured.last[start..].into()
    }

    pub fn last_text(&self) -> String {
        self.captured
            .lock()
            .map(|captured| String::from_utf8_lossy(&captured.last).into())
            .unwrap_or_default()
    }
}

impl Captured {
    fn add(&mut self, bytes: &[u8]) {
        self.last.extend(bytes);
        self.new += bytes.len();
        if self.last.len() > 2 * limits::TRACE_BYTES {
            self.last.drain(..self.last.len() - limits::TRACE_BYTES);
        }
    }
}
