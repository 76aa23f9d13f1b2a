//! Decides who a request is from, before any route sees it.
//!
//! Listening on loopback is not enough: a web page elsewhere can make a browser call this server,
//! directly or through a name that it points at 127.0.0.1. Origin tells the first, and Host the second.

use std::net::IpAddr;

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderValue, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use logvane_model::{Error, ErrorKind};
use logvane_service::Caller;

use super::api::Failure;

pub async fn check(mut request: Request, next: Next) -> Response {
    if let Some(reason) = refusal(request.headers()) {
        return Failure(Error::new(ErrorKind::Forbidden, reason)).into_response();
    }
    request.extensions_mut().insert(Caller::LOCAL);
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn refusal(headers: &HeaderMap) -> Option<&'static str> {
    let text = |name| headers.get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    if !host.parse::<Authority>().is_ok_and(|host| is_loopback_name(host.host())) {
        Some("this server answers only to a loopback name; open it as localhost or 127.0.0.1")
    } else if text(header::ORIGIN)
        .is_some_and(|origin| origin.split_once("://").map(|(_, rest)| rest) != Some(host))
    {
        Some("pages of other sites may not call this server")
    } else {
        None
    }
}

pub fn is_loopback_name(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
