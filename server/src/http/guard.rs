//! Decides who a request is from, before any route sees it: pages, their calls, the API and
//! the websocket alike.
//!
//! Listening on loopback is not enough: a web page elsewhere can make a browser call this server,
//! directly or through a name that it points at 127.0.0.1. Origin tells the first, and Host the second.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::{
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderValue, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use logvane_model::{Error, ErrorKind, Result};
use logvane_service::{Caller, Service};

use super::{Access, api::ErrorReply, sign_in};

pub struct Guard {
    pub service: Service,
    pub base_path: String,
    pub access: Access,
    /// The name of the session's cookie.
    pub cookie: String,
    pub store: sign_in::StoreFlags,
}

pub async fn check(
    State(guard): State<Arc<Guard>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let path = request.uri().path();
    let is_open =
        path == "/healthz" || matches!(path.strip_prefix(&guard.base_path), Some("/healthz" | sign_in::PATH));
    let mut response = match guard.refusal(request.headers()) {
        Some(reason) => ErrorReply(Error::new(ErrorKind::Forbidden, reason)).into_response(),
        // The session's cookie is sent only for paths that go on with a slash.
        None if path == guard.base_path => {
            let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
            Redirect::temporary(&format!("{path}/{query}")).into_response()
        }
        None if is_open => next.run(request).await,
        None => match guard.caller(peer.ip(), &request.headers().clone()).await {
            Ok(Some(caller)) => {
                request.extensions_mut().insert(caller);
                next.run(request).await
            }
            Ok(None) => sign_in::demand(&guard, peer.ip(), &request),
            Err(error) => ErrorReply(error).into_response(),
        },
    };
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

impl Guard {
    fn refusal(&self, headers: &HeaderMap) -> Option<&'static str> {
        let host = header_text(headers, "host").unwrap_or_default();
        let is_foreign = |origin: &str| origin.split_once("://").map(|(_, rest)| rest) != Some(host);
        // A proxy may rewrite Host, but then the browser itself says whether the page is ours.
        let is_our_page =
            self.access.needs_token && header_text(headers, "sec-fetch-site") == Some("same-origin");
        if !self.access.needs_token && !is_for_loopback(headers) {
            Some(
                "this server answers only to localhost or 127.0.0.1; behind a proxy, start it with --require-token",
            )
        } else if header_text(headers, "origin").is_some_and(is_foreign) && !is_our_page {
            Some("pages of other sites may not call this server; a proxy in front of it must pass Host on")
        } else {
            None
        }
    }

    async fn caller(&self, peer: IpAddr, headers: &HeaderMap) -> Result<Option<Caller>> {
        if !self.access.needs_token {
            return Ok(Some(Caller::LOCAL));
        }
        let authorization = header_text(headers, "authorization").and_then(|value| value.split_once(' '));
        let bearer =
            authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
        for secret in bearer.into_iter().chain(sign_in::sessions_in(self, headers)) {
            if let Some(caller) = self.service.authenticate(secret).await? {
                return Ok(Some(caller));
            }
        }
        Ok(self.access.vouched_for(peer, headers))
    }
}

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub fn is_for_loopback(headers: &HeaderMap) -> bool {
    let host = header_text(headers, "host").unwrap_or_default();
    host.parse::<Authority>().is_ok_and(|host| is_loopback_name(host.host()))
}

pub fn is_loopback_name(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
