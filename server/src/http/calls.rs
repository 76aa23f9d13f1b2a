//! The routes that the dashboard calls, one for each operation.

use axum::{Extension, Json, Router, extract::State, routing::post};
use logvane_model::Result;
use logvane_operations::{Operation, Visitor, call_path};
use logvane_service::{Caller, Service};

use super::api::Body;

pub fn routes(service: Service, base_path: &str) -> Router {
    let mut routes = Routes { router: Router::new(), base_path };
    logvane_operations::visit_all(&mut routes);
    routes.router.with_state(service)
}

struct Routes<'a> {
    router: Router<Service>,
    base_path: &'a str,
}

impl Visitor for Routes<'_> {
    fn operation<O: Operation>(&mut self) {
        let path = format!("{}{}", self.base_path, call_path(O::NAME));
        self.router = std::mem::take(&mut self.router).route(&path, post(answer::<O>));
    }
}

/// The service's errors travel inside a successful reply, so a page can tell them from a proxy's.
async fn answer<O: Operation>(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Body(request): Body<O>,
) -> Json<Result<O::Reply>> {
    Json(request.answer(&service, &caller).await)
}
