//! Renders any page, with the data that it starts from and the policy that it runs under.

use std::time::Duration;

use axum::{
    Extension,
    extract::State,
    http::{HeaderMap, HeaderName, StatusCode, Uri, header},
    response::{Html, IntoResponse, Response},
};
use leptos::nonce::Nonce;
use logvane_app::{Address, Boot, Page, Preferences, Preloaded, SignInPage};
use logvane_model::{ErrorKind, Time};
use logvane_service::{Caller, Service};

use super::{Framing, Site, assets};

/// A slow store must not hold the page back: it is sent without the data, and asks for it itself.
const PRELOAD_PATIENCE: Duration = Duration::from_millis(800);

pub async fn serve(
    State(Site { service, base, framing }): State<Site>,
    Extension(caller): Extension<Caller>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let url = uri.path_and_query().map_or("/", |url| url.as_str());
    let address = Address::parse(&base, url);
    let preloaded = preload(&service, &caller, &address).await;
    let no_such_instance =
        matches!(&preloaded.instance, Some(Err(error)) if error.kind == ErrorKind::NotFound);
    let is_missing = address.page == Page::NotFound || no_such_instance;

    let mut preferences = preferences_in(&headers);
    if Address::is_embedded(&base, url) {
        preferences = preferences.as_asked_in(&address);
    }
    let boot = Boot { base: base.to_string(), url: url.into(), preferences, now: Time::now(), preloaded };
    let nonce = Nonce::new();
    let html = logvane_app::render(boot, &assets::urls(&base), &nonce);

    let status = if is_missing { StatusCode::NOT_FOUND } else { StatusCode::OK };
    (status, document(html, policy(&nonce, framing.ancestors_of(&base, url)))).into_response()
}

/// The form for a browser that has no session. It leads on to the path `next`.
pub fn sign_in(
    base: &str,
    next: &str,
    was_refused: bool,
    store_flags: &str,
    headers: &HeaderMap,
    framing: &Framing,
) -> Response {
    let ancestors = framing.ancestors_of(base, next);
    let nonce = Nonce::new();
    let html = SignInPage { base, next, was_refused, store_flags, preferences: preferences_in(headers) }
        .render(&nonce);
    let policy = format!(
        "default-src 'none'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'; form-action 'self'; \
         frame-ancestors {ancestors}"
    );
    document(html, policy)
}

fn document(html: String, policy: String) -> Response {
    let fixed = [(header::CACHE_CONTROL, "no-store"), (header::REFERRER_POLICY, "same-origin")];
    (fixed, [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
}

fn preferences_in(headers: &HeaderMap) -> Preferences {
    let cookies = joined(headers, header::COOKIE, ";");
    Preferences::from_headers(&cookies, &joined(headers, header::ACCEPT_LANGUAGE, ","))
}

async fn preload(service: &Service, caller: &Caller, address: &Address) -> Preloaded {
    let mut preloaded = Preloaded::default();
    let load = async {
        preloaded.overview = Some(service.overview(caller).await);
        match &address.page {
            Page::Pipelines => {
                preloaded.pipelines = Some(service.pipelines(caller, address.pipeline_filter()).await)
            }
            Page::Instance(id) => preloaded.instance = Some(service.instance(caller, id).await),
            Page::Deploys => preloaded.deploys = Some(service.deploys(caller, address.deploy_filter()).await),
            Page::Deploy(id) => preloaded.deploy = Some(service.deploy(caller, id).await),
            Page::Problems | Page::Explore | Page::Setup | Page::Cluster(_) | Page::NotFound => {}
        }
    };
    _ = tokio::time::timeout(PRELOAD_PATIENCE, load).await;
    preloaded
}

fn joined(headers: &HeaderMap, name: HeaderName, separator: &str) -> String {
    let values = headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
    values.collect::<Vec<_>>().join(separator)
}

/// Scripts run only by nonce; `wasm-unsafe-eval` lets them compile WebAssembly and nothing else.
fn policy(nonce: &str, ancestors: &str) -> String {
    format!(
        "default-src 'none'; script-src 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self' 'nonce-{nonce}'; \
         img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors {ancestors}"
    )
}
