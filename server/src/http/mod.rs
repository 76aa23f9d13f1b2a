//! The HTTP server: the API, the site and its calls, and the guard around them.

mod access;
mod api;
mod calls;
mod capacity;
mod connections;
mod guard;
mod metrics;
mod sign_in;
mod stalls;

use std::{
    io::Write,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use axum::{Extension, Router, middleware, response::Redirect, routing::get};
use logvane_model::{Role, TokenRequest};
use logvane_service::{Caller, Service};
use tokio::{
    net::{TcpListener, lookup_host},
    signal::unix::{Signal, SignalKind, signal},
    sync::watch,
};
use tower_http::{CompressionLevel, compression::CompressionLayer};

pub use capacity::raise_file_limit;
pub use guard::is_loopback_name;

use self::{access::Access, capacity::Capacity, guard::Guard, sign_in::StoreFlags};
use crate::{
    cli::{ListenOptions, StoreChoice},
    site,
};

/// How long requests in flight may take once the server is told to stop.
const DRAIN: Duration = Duration::from_secs(5);

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    /// Empty, or with a slash at the start and none at the end.
    base_path: String,
    access: Access,
    store: StoreFlags,
    open_files: usize,
    /// Caught from the start, so that one that comes early still stops the server cleanly.
    stop_signals: [Signal; 2],
}

impl Listener {
    pub async fn bind(ListenOptions { listen, base_path, access }: &ListenOptions) -> Result<Self> {
        let base_path = checked_base_path(base_path.as_deref().unwrap_or_default())?;
        let address = (lookup_host(listen).await.ok().and_then(|found| found.min())).with_context(|| {
            format!("--listen `{listen}` is not an address; write one such as 127.0.0.1:8090")
        })?;
        let access = Access::new(access, address.ip())?;
        let socket = connections::listen(address)
            .with_context(|| format!("cannot listen on {address}; choose another address with --listen"))?;
        let stop_signals = [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
        let (store, open_files) = (StoreFlags::default(), raise_file_limit());
        Ok(Self { stop_signals, address: socket.local_addr()?, socket, base_path, access, store, open_files })
    }

    /// Lets the sign-in page say how to make a token in this store.
    pub fn for_store(self, choice: &StoreChoice) -> Result<Self> {
        Ok(Self { store: StoreFlags::of(choice)?, ..self })
    }

    /// Its address on this machine.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        format!("http://{address}{}", self.base_path)
    }

    /// Says where it is and, if it needs tokens and has no operator yet, how to get in.
    pub async fn greet(&self, service: &Service, remark: &str) -> Result<()> {
        let mut greeting = format!("Logvane is at {}/{remark}\n", self.url());
        let has_operator = async || {
            anyhow::Ok(service.tokens(&Caller::LOCAL).await?.iter().any(|token| token.role == Role::Operator))
        };
        if self.access.needs_token && !has_operator().await? {
            let request =
                TokenRequest { name: format!("first-{:04x}", rand::random::<u16>()), role: Role::Operator };
            let secret = service.create_token(&Caller::LOCAL, request).await?.secret.unwrap_or_default();
            greeting += &format!(
                "Sign in as its operator; this link is shown once:\n{}/sign-in?token={secret}\n",
                self.url()
            );
        }
        Ok(std::io::stdout().write_all(greeting.as_bytes())?)
    }

    /// Serves until Ctrl-C or SIGTERM, then stops the service.
    pub async fn serve(self, service: Service) -> Result<()> {
        let [mut interrupted, mut terminated] = self.stop_signals;
        let capacity = Capacity::for_files(self.open_files);
        let Self { socket, base_path, access, store, .. } = self;
        let guard = Guard {
            cookie: sign_in::cookie_name(&service),
            service: service.clone(),
            base_path,
            access,
            store,
        };
        let (stop, stopping) = watch::channel(());
        tokio::select! {
            () = connections::accept(socket, routes(guard, capacity.clone()), capacity.connections, stopping) => {}
            _ = interrupted.recv() => {}
            _ = terminated.recv() => {}
        }
        stop.send_replace(());
        service.stop().await;
        if tokio::time::timeout(DRAIN, stop.closed()).await.is_err() {
            tracing::warn!("some requests were still running");
        }
        Ok(())
    }
}

fn routes(guard: Guard, capacity: Capacity) -> Router {
    let guard = Arc::new(guard);
    let Guard { service, base_path, .. } = &*guard;
    let metrics = Arc::new(metrics::RequestTimes::default());
    let health = || get(async || "ok\n");
    let mut routes = site::routes(service.clone(), base_path, guard.access.framing.clone())
        .nest(&format!("{base_path}/api"), api::routes(service.clone(), base_path))
        .merge(calls::routes(service.clone(), base_path))
        .merge(sign_in::routes(guard.clone()))
        .route(
            &format!("{base_path}/metrics"),
            get(metrics::serve).with_state((metrics.clone(), service.clone())),
        )
        .route(&format!("{base_path}/healthz"), health());
    if !base_path.is_empty() {
        let home = Redirect::temporary(&format!("{base_path}/"));
        routes = routes.route("/healthz", health()).route("/", get(async || home));
    }
    routes
        .layer(Extension(capacity))
        .layer(middleware::from_fn(stalls::watch_body))
        .layer(middleware::from_fn_with_state(metrics, metrics::measure))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(middleware::from_fn_with_state(guard.clone(), guard::check))
}

fn checked_base_path(path: &str) -> Result<String> {
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let is_plain = |segment: &&str| {
        !segment.starts_with('.') && segment.chars().all(|c| c.is_ascii_alphanumeric() || "-_.~".contains(c))
    };
    if !segments.iter().all(is_plain) {
        bail!("--base-path `{path}` is not a plain path; write one such as /tools/logvane");
    }
    Ok(segments.iter().flat_map(|segment| ["/", segment]).collect())
}
