//! A browser trades a token for a cookie that holds a session, and gives it back.

use std::sync::Arc;

use axum::{
    Extension, Form, Router,
    extract::{Request, State},
    http::{HeaderMap, Method, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use logvane_model::{Error, ErrorKind};
use logvane_service::{Caller, Service};
use serde::Deserialize;

use super::{Gate, api::Failure, guard::text};
use crate::site::sign_in_page;

pub const PATH: &str = "/sign-in";
const COOKIE: &str = "logvane_session";

/// From a link's query, or from a form.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Attempt {
    token: String,
    /// The path that was asked for.
    next: String,
}

pub fn routes(gate: Arc<Gate>) -> Router {
    Router::new()
        .route(&format!("{}{PATH}", gate.base_path), get(sign_in).post(sign_in))
        .route(&format!("{}/sign-out", gate.base_path), post(sign_out))
        .with_state(gate)
}

/// The answer to a request with no valid token.
pub fn demand(gate: &Gate, request: &Request) -> Response {
    if is_browser(request.headers()) {
        // Signing in ends with a GET, which cannot repeat any other request.
        let asked_for = request.uri().path_and_query().filter(|_| request.method() == Method::GET);
        let next = asked_for.map_or("", |url| url.as_str());
        return unauthorized(sign_in_page(
            &gate.base_path,
            next,
            false,
            request.headers(),
            &gate.access.framing,
        ));
    }
    unauthorized(Failure(Error::new(
        ErrorKind::Forbidden,
        "this server needs a valid token; send `Authorization: Bearer TOKEN`, or set LOGVANE_TOKEN",
    )))
}

pub fn session_in(headers: &HeaderMap) -> Option<&str> {
    let mut cookies =
        headers.get_all(header::COOKIE).iter().flat_map(|value| value.as_bytes().split(|byte| *byte == b';'));
    cookies.find_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(COOKIE)?.strip_prefix('='))
}

async fn sign_in(
    State(gate): State<Arc<Gate>>,
    headers: HeaderMap,
    Form(attempt): Form<Attempt>,
) -> Response {
    match gate.service.sign_in(attempt.token.trim()).await {
        Ok(session) => {
            with_cookie(&gate, &headers, &session, Service::SESSION_LASTS.as_secs(), &attempt.next)
        }
        Err(error) if error.kind == ErrorKind::Forbidden && is_browser(&headers) => {
            unauthorized(sign_in_page(
                &gate.base_path,
                &attempt.next,
                !attempt.token.is_empty(),
                &headers,
                &gate.access.framing,
            ))
        }
        Err(error) if error.kind == ErrorKind::Forbidden => unauthorized(Failure(error)),
        Err(error) => Failure(error).into_response(),
    }
}

async fn sign_out(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    gate.service.sign_out(&caller).await?;
    Ok(with_cookie(&gate, &headers, "", 0, ""))
}

fn with_cookie(gate: &Gate, headers: &HeaderMap, session: &str, seconds: u64, next: &str) -> Response {
    let home = format!("{}/", gate.base_path);
    // Anything but a path of ours could lead to another site.
    let is_ours = next.starts_with(&home)
        && !next.starts_with("//")
        && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    let secure = if text(headers, "x-forwarded-proto") == Some("https") { "; Secure" } else { "" };
    let cookie =
        format!("{COOKIE}={session}; Path={home}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    let headers = [(header::SET_COOKIE, cookie), (header::CACHE_CONTROL, "no-store".into())];
    (headers, Redirect::to(if is_ours { next } else { &home })).into_response()
}

fn is_browser(headers: &HeaderMap) -> bool {
    text(headers, "accept").is_some_and(|types| types.contains("text/html"))
}

fn unauthorized(body: impl IntoResponse) -> Response {
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response()
}
