//! A browser trades a token for a cookie that holds a session, and gives it back.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::{
    Form, Router,
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use logvane_model::{Error, ErrorKind};
use logvane_service::Service;
use serde::Deserialize;

use super::{
    Guard,
    api::ErrorReply,
    guard::{header_text, is_for_loopback},
};
use crate::{cli::StoreChoice, site::sign_in_page};

pub const PATH: &str = "/sign-in";
const COOKIE: &str = "logvane_session";

/// From a link's query, or from a form.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SignInRequest {
    token: String,
    /// The path that was asked for.
    next: String,
}

/// The options that lead a command to this server's store, each with a space before it.
#[derive(Default)]
pub struct StoreFlags {
    exact: String,
    /// For strangers, who are told no paths or addresses.
    outline: &'static str,
}

impl StoreFlags {
    pub fn of(choice: &StoreChoice) -> anyhow::Result<Self> {
        if choice.hbase.is_some() {
            return Ok(Self { exact: choice.as_flag(), outline: " --hbase HOST:PORT --hbase-table TABLE" });
        }
        let folder = std::path::absolute(choice.folder()?)?.display().to_string();
        let is_plain = folder.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        let folder = if is_plain { folder } else { format!("'{}'", folder.replace('\'', r"'\''")) };
        Ok(Self { exact: format!(" --data {folder}"), outline: " --data DIR" })
    }
}

pub fn routes(guard: Arc<Guard>) -> Router {
    Router::new()
        .route(&format!("{}{PATH}", guard.base_path), get(sign_in).post(sign_in))
        .route(&format!("{}/sign-out", guard.base_path), post(sign_out))
        .with_state(guard)
}

/// The answer to a request with no valid token.
pub fn demand(guard: &Guard, peer: IpAddr, request: &Request) -> Response {
    if is_browser(request.headers()) {
        // Signing in ends with a GET, which cannot repeat any other request.
        let asked_for = request.uri().path_and_query().filter(|_| request.method() == Method::GET);
        let next = asked_for.map_or("", |url| url.as_str());
        return form(guard, peer, request.headers(), next, false);
    }
    unauthorized(ErrorReply(Error::new(
        ErrorKind::Forbidden,
        "this server needs a valid token; send `Authorization: Bearer TOKEN`, or set LOGVANE_TOKEN",
    )))
}

/// Browsers share cookies between all ports of a host, so each store's has a name of its own.
pub fn cookie_name(service: &Service) -> String {
    format!("{COOKIE}_{}", service.realm())
}

/// Sessions that Logvane 0.1 began are under the bare name.
pub fn sessions_in<'a>(guard: &Guard, headers: &'a HeaderMap) -> Vec<&'a str> {
    [cookie_named(headers, &guard.cookie), cookie_named(headers, COOKIE)].into_iter().flatten().collect()
}

fn cookie_named<'a>(headers: &'a HeaderMap, wanted: &str) -> Option<&'a str> {
    for line in headers.get_all(header::COOKIE) {
        // Another program on this host may have set one that is not UTF-8.
        for bytes in line.as_bytes().split(|byte| *byte == b';') {
            if let Ok(pair) = str::from_utf8(bytes)
                && let Some((name, value)) = pair.trim().split_once('=')
                && name == wanted
            {
                return Some(value);
            }
        }
    }
    None
}

fn form(guard: &Guard, peer: IpAddr, headers: &HeaderMap, next: &str, was_refused: bool) -> Response {
    let is_proxied =
        ["forwarded", "x-forwarded-for", "x-forwarded-proto"].iter().any(|name| headers.contains_key(*name));
    let is_on_this_machine = peer.to_canonical().is_loopback() && is_for_loopback(headers) && !is_proxied;
    let store_flags = if is_on_this_machine { &guard.store.exact } else { guard.store.outline };
    unauthorized(sign_in_page(
        &guard.base_path,
        next,
        was_refused,
        store_flags,
        headers,
        &guard.access.framing,
    ))
}

async fn sign_in(
    State(guard): State<Arc<Guard>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Form(request): Form<SignInRequest>,
) -> Response {
    match guard.service.sign_in(request.token.trim()).await {
        Ok(session) => {
            with_cookie(&guard, &headers, &session, Service::SESSION_LASTS.as_secs(), &request.next)
        }
        Err(error) if error.kind == ErrorKind::Forbidden && is_browser(&headers) => {
            form(&guard, peer.ip(), &headers, &request.next, !request.token.is_empty())
        }
        Err(error) if error.kind == ErrorKind::Forbidden => unauthorized(ErrorReply(error)),
        Err(error) => ErrorReply(error).into_response(),
    }
}

async fn sign_out(State(guard): State<Arc<Guard>>, headers: HeaderMap) -> Result<Response, ErrorReply> {
    for session in sessions_in(&guard, &headers) {
        if let Some(caller) = guard.service.authenticate(session).await? {
            guard.service.sign_out(&caller).await?;
        }
    }
    Ok(with_cookie(&guard, &headers, "", 0, ""))
}

fn with_cookie(guard: &Guard, headers: &HeaderMap, session: &str, seconds: u64, next: &str) -> Response {
    let home = format!("{}/", guard.base_path);
    // Anything but a path of ours could lead to another site.
    let is_ours = next.starts_with(&home)
        && !next.starts_with("//")
        && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    let secure = if header_text(headers, "x-forwarded-proto") == Some("https") { "; Secure" } else { "" };
    let cookie =
        format!("{}={session}; Path={home}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}", guard.cookie);
    let headers = [(header::SET_COOKIE, cookie), (header::CACHE_CONTROL, "no-store".into())];
    (headers, Redirect::to(if is_ours { next } else { &home })).into_response()
}

fn is_browser(headers: &HeaderMap) -> bool {
    header_text(headers, "accept").is_some_and(|types| types.contains("text/html"))
}

fn unauthorized(body: impl IntoResponse) -> Response {
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response()
}
