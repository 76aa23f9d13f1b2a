//! Ends transfers that make no progress, in either direction. Only time spent waiting for the
//! client counts, so a long poll or a slow search is never cut.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{
    Json,
    body::{Body, Bytes, HttpBody},
    extract::Request,
    http::{StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use hyper::body::{Frame, SizeHint};
use logvane_model::{Error, limits};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    sync::OwnedSemaphorePermit,
    time::Sleep,
};

pub const PATIENCE: Duration = Duration::from_secs(limits::STALL_SECONDS);

#[derive(Default)]
struct Watchdog(Option<Pin<Box<Sleep>>>);

impl Watchdog {
    /// Passes a poll on, and fails once polls have been pending for too long.
    fn watch<T>(&mut self, context: &mut Context<'_>, poll: Poll<T>) -> Poll<io::Result<T>> {
        if let Poll::Ready(value) = poll {
            self.0 = None;
            return Poll::Ready(Ok(value));
        }
        ready!(self.0.get_or_insert_with(|| Box::pin(tokio::time::sleep(PATIENCE))).as_mut().poll(context));
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }
}

/// A connection whose writes fail when its reader has stopped, also once it is a websocket.
pub struct WatchedSocket {
    stream: TcpStream,
    watchdog: Watchdog,
    _permit: OwnedSemaphorePermit,
}

impl WatchedSocket {
    pub fn new(stream: TcpStream, permit: OwnedSemaphorePermit) -> Self {
        Self { stream, watchdog: Watchdog::default(), _permit: permit }
    }
}

impl AsyncRead for WatchedSocket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for WatchedSocket {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.watchdog.watch(context, written)?
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

struct WatchedBody {
    body: Body,
    watchdog: Watchdog,
    has_stalled: Arc<AtomicBool>,
}

impl HttpBody for WatchedBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = Pin::new(&mut self.body).poll_frame(context);
        Poll::Ready(ready!(self.watchdog.watch(context, frame)).unwrap_or_else(|stall| {
            self.has_stalled.store(true, Ordering::Relaxed);
            Some(Err(axum::Error::new(stall)))
        }))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// Answers 408 to a request whose body stalls. Senders try again after that, and drop their lines
/// after the 400 or 413 that a route gives for a body that it could not read.
pub async fn watch_body(request: Request, next: Next) -> Response {
    let has_stalled = Arc::<AtomicBool>::default();
    let watched = |body| {
        Body::new(WatchedBody { body, watchdog: Watchdog::default(), has_stalled: has_stalled.clone() })
    };
    let response = next.run(request.map(watched)).await;
    if !has_stalled.load(Ordering::Relaxed) {
        return response;
    }
    let error = Error::unavailable(format!("no more of the body came for {PATIENCE:?}; send it again"));
    (StatusCode::REQUEST_TIMEOUT, [(header::CONNECTION, "close")], Json(error)).into_response()
}
