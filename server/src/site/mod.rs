//! The dashboard's routes: its pages and its files.

mod assets;
mod framing;
mod page;

use std::sync::Arc;

use axum::{Router, routing::get};
use logvane_service::Service;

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
    Router::new()
        .route(&format!("{base_path}{}/{{name}}", assets::PREFIX), get(assets::serve))
        .fallback(get(page::serve))
        .with_state(Site { service, base: base_path.into(), framing })
}
