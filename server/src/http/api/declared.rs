//! The route and the OpenAPI entry of each operation that is declared with a route.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Extension, Json,
    body::Bytes,
    extract::{Path, Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::{MethodFilter, on},
};
use logvane_operations::{
    Visitor,
    api::{ApiOperation, Description, Incoming, Method, QueryString},
};
use logvane_service::{Caller, Service};
use utoipa::openapi::{HttpMethod, Paths};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use super::{ErrorReply, extract::read_body};

pub fn add_routes(mut router: OpenApiRouter<Service>) -> OpenApiRouter<Service> {
    let mut routes = Routes(Vec::new());
    logvane_operations::visit_all(&mut routes);
    for route in routes.0 {
        router = router.routes(route);
    }
    router
}

struct Routes(Vec<UtoipaMethodRouter<Service>>);

impl Visitor for Routes {
    fn api_operation<O: ApiOperation>(&mut self, path: &'static str) {
        let (filter, method) = match O::METHOD {
            Method::Get => (MethodFilter::GET, HttpMethod::Get),
            Method::Put => (MethodFilter::PUT, HttpMethod::Put),
            Method::Post => (MethodFilter::POST, HttpMethod::Post),
            Method::Delete => (MethodFilter::DELETE, HttpMethod::Delete),
        };
        let mut description = O::describe();
        let schemas = std::mem::take(&mut description.schemas);
        let mut paths = Paths::new();
        paths.add_path_operation(path, vec![method], description.entry.clone());
        self.0.push((schemas, paths, on(filter, answer::<O>).layer(Extension(Arc::new(description)))));
    }
}

async fn answer<O: ApiOperation>(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Extension(description): Extension<Arc<Description>>,
    Path(path): Path<HashMap<String, String>>,
    request: Request,
) -> Result<Response, ErrorReply> {
    let query = match request.uri().query() {
        Some(text) if !description.query_names.is_empty() => {
            QueryString::parse(text, &description.query_names)?
        }
        _ => QueryString::default(),
    };
    let body = if description.takes_body { read_body(request).await? } else { Bytes::new() };
    let reply = O::read(&Incoming { path, query, body: &body })?.answer(&service, &caller).await?;
    if description.has_no_content {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(Json(reply).into_response())
}
