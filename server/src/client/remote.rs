//! A client of `/api/v1`.

use std::time::Duration;

use futures::{
    SinkExt, StreamExt,
    stream::{self, BoxStream},
};
use logvane_model::{Error, Result, TailMessage, TailRequest};
use logvane_operations::api::{self, ApiOperation, Outgoing};
use reqwest::{Method, RequestBuilder, StatusCode, Url};
use serde::de::DeserializeOwned;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Three heartbeats.
const TAIL_SILENCE: Duration = Duration::from_secs(30);

pub struct Remote {
    client: reqwest::Client,
    /// Without a user name or password, so that it can be shown.
    base: Url,
    token: Option<String>,
}

impl Remote {
    pub fn new(url: &str, token: Option<String>) -> Result<Self> {
        let base = Url::parse(&if url.contains("://") { url.into() } else { format!("http://{url}") }).ok();
        let base = base
            .filter(|base| matches!(base.scheme(), "http" | "https") && base.authority().rfind('@').is_none())
            .ok_or(Error::invalid(
                "--server is not a Logvane address; write one such as http://127.0.0.1:8090",
            ))?;
        logvane_flink::install_tls();
        let mut client = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).http1_only();
        if base.host_str().is_some_and(crate::http::is_loopback_name) {
            client = client.no_proxy();
        }
        let client = client
            .build()
            .map_err(|error| Error::internal(format!("cannot make an HTTP client: {error}")))?;
        Ok(Self { client, base, token })
    }

    pub fn url(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    pub fn request(&self, method: Method, path: &[impl AsRef<str>]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(["api", "v1"]).extend(path);
        }
        let request = self.client.request(method, url);
        match &self.token {
            Some(token) => request.bearer_auth(token.trim()),
            None => request,
        }
    }

    pub async fn call<O: ApiOperation>(&self, request: O) -> Result<O::Reply> {
        let method = match O::METHOD {
            api::Method::Get => Method::GET,
            api::Method::Put => Method::PUT,
            api::Method::Post => Method::POST,
            api::Method::Delete => Method::DELETE,
        };
        let Outgoing { path, query, json_body, .. } = request.write()?;
        let mut request = self.request(method, &path).query(&query);
        if let Some(json) = json_body {
            request = request.header("content-type", "application/json").body(json);
        }
        self.send(request).await
    }

    pub async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let reply = request.send().await.map_err(|error| self.unreachable(error))?;
        let status = reply.status();
        let body = reply.bytes().await.map_err(|error| self.unreachable(error))?;
        match status.is_success() {
            true => serde_json::from_slice(if body.is_empty() { b"null" } else { &body })
                .map_err(|_| self.not_logvane(status)),
            false => Err(serde_json::from_slice(&body).unwrap_or_else(|_| self.not_logvane(status))),
        }
    }

    /// The socket is opened through the HTTP client, so that it has the same TLS and proxy settings.
    pub async fn tail(&self, request: &TailRequest) -> Result<BoxStream<'static, Result<TailMessage>>> {
        let upgrade = (self.request(Method::GET, &["tail"]).header("connection", "upgrade"))
            .header("upgrade", "websocket")
            .header("sec-websocket-version", "13")
            .header("sec-websocket-key", generate_key());
        let reply = upgrade.send().await.map_err(|error| self.unreachable(error))?;
        let status = reply.status();
        if status != StatusCode::SWITCHING_PROTOCOLS {
            return Err(reply.json().await.unwrap_or_else(|_| self.not_logvane(status)));
        }
        let connection = reply.upgrade().await.map_err(|error| self.unreachable(error))?;
        // The server bounds what it sends.
        let unbounded = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let mut socket = WebSocketStream::from_raw_socket(connection, Role::Client, Some(unbounded)).await;

        let lost = Error::unavailable(format!("the connection to {} was lost", self.url()));
        let request = serde_json::to_string(request).map_err(|error| Error::internal(error.to_string()))?;
        socket.send(Message::text(request)).await.or(Err(lost.clone()))?;
        let messages = stream::unfold((socket, lost), async |(mut socket, lost)| {
            let message = loop {
                match tokio::time::timeout(TAIL_SILENCE, socket.next()).await {
                    Ok(Some(Ok(Message::Text(text)))) => {
                        break serde_json::from_str(&text).or(Err(lost.clone()));
                    }
                    Ok(Some(Ok(_))) => {}
                    _ => break Err(lost.clone()),
                }
            };
            Some((message, (socket, lost)))
        });
        Ok(messages.boxed())
    }

    fn unreachable(&self, error: reqwest::Error) -> Error {
        let error = anyhow::Error::from(error);
        Error::unavailable(format!(
            "cannot reach {}: {}; check that it runs, and --server",
            self.url(),
            error.root_cause()
        ))
    }

    fn not_logvane(&self, status: StatusCode) -> Error {
        let message = format!(
            "{} answered {status}, but not as Logvane does; check --server and its base path",
            self.url()
        );
        if status.is_server_error() { Error::unavailable(message) } else { Error::invalid(message) }
    }
}
