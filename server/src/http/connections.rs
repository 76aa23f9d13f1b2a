//! Accepts connections, as many as there is room for, and ends those that go quiet.

use std::{io, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{Router, extract::ConnectInfo};
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpSocket},
    sync::{Semaphore, watch},
};

use super::stalls::{PATIENCE, WatchedSocket};

/// Connections that the kernel keeps waiting while the server has no room for them.
const BACKLOG: u32 = 1024;
/// A writer is woken only when much of this is free again. With the megabytes that the kernel would
/// choose, a slow reader could not be told from one that has stopped.
const SEND_BUFFER_BYTES: u32 = 128 << 10;
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Runs until it is dropped. Each connection holds a copy of `stopping`, and once that changes it ends
/// after the request in hand.
pub async fn accept(listener: TcpListener, routes: Router, most: usize, stopping: watch::Receiver<()>) {
    // This builds each route once, and not for every request.
    let routes: Router = routes.with_state(());
    let capacity = Arc::new(Semaphore::new(most));
    while let Ok(permit) = capacity.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, peer)) => {
                // A tail's small messages must not wait for each other.
                drop(stream.set_nodelay(true));
                tokio::spawn(serve(
                    WatchedSocket::new(stream, permit),
                    peer,
                    routes.clone(),
                    stopping.clone(),
                ));
            }
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(AFTER_FAILED_ACCEPT).await;
            }
        }
    }
}

async fn serve(socket: WatchedSocket, peer: SocketAddr, routes: Router, mut stopping: watch::Receiver<()>) {
    let routes = TowerToHyperService::new(routes);
    let answer = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        routes.call(request)
    });
    // The time for headers starts when the last reply ends, so it also ends idle connections.
    let connection = (http1::Builder::new().timer(TokioTimer::new()).header_read_timeout(PATIENCE))
        .serve_connection(TokioIo::new(socket), answer)
        .with_upgrades();
    let mut connection = pin!(connection);
    let outcome = tokio::select! {
        outcome = connection.as_mut() => outcome,
        _ = stopping.changed() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = outcome {
        tracing::debug!("the connection from {peer} ended: {error}");
    }
}
