//! The dashboard's routes: its pages, its server functions and its files.

mod assets;
mod framing;
mod page;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Request, State},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use leptos::prelude::provide_context;
use logvane_app::SERVER_FUNCTIONS;
use logvane_service::{Caller, Service};

pub use framing::Framing;
pub use page::sign_in as sign_in_page;

#[derive(Clone)]
struct Site {
    service: Service,
    base: Arc<str>,
    framing: Framing,
}

/// Answers full paths, `base_path` included, and every path that nothing else does.
pub fn routes(service: Service, base_path: &str, framing: Framing) -> Router {
    // Leptos knows a server function by its path without the base, which nesting strips.
    let inner = Router::new()
        .route(&format!("{SERVER_FUNCTIONS}/{{name}}"), post(call))
        .route(&format!("{}/{{name}}", assets::PREFIX), get(assets::serve));
    let router = if base_path.is_empty() { inner } else { Router::new().nest(base_path, inner) };
    router.fallback(get(page::serve)).with_state(Site { service, base: base_path.into(), framing })
}

async fn call(State(site): State<Site>, Extension(caller): Extension<Caller>, request: Request) -> Response {
    let provide = move || {
        provide_context(site.service.clone());
        provide_context(caller.clone());
    };
    leptos_axum::handle_server_fns_with_context(provide, request).await.into_response()
}
