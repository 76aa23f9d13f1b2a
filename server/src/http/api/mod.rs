//! `/api/v1`, and the OpenAPI document that is generated from its routes.

mod clusters;
mod debug;
mod export;
mod extract;
mod failures;
mod instances;
mod logs;
mod setup;
mod sources;
mod tail;

use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::get,
};
use logvane_model::{Error, ErrorKind, Order, TailMessage, TailRequest};
use logvane_service::Service;
use utoipa::{
    OpenApi,
    openapi::{
        ContentBuilder, Ref, ResponseBuilder, SecurityRequirement, Server,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

#[derive(OpenApi)]
#[openapi(info(title = "Logvane"), components(schemas(Error, Order, TailRequest, TailMessage)))]
struct Document;

type Reply<T> = Result<Json<T>, Failure>;

pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match self.0.kind {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let retry = (status == StatusCode::SERVICE_UNAVAILABLE).then_some([("retry-after", "1")]);
        (status, retry, Json(self.0)).into_response()
    }
}

/// The routes under `/api`.
pub fn routes(service: Service, base_path: &str) -> Router {
    let (v1, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(logs::logs))
        .routes(routes!(logs::count))
        .routes(routes!(logs::histogram))
        .routes(routes!(logs::patterns))
        .routes(routes!(logs::hits))
        .routes(routes!(logs::values))
        .routes(routes!(logs::compare))
        .routes(routes!(export::export))
        .routes(routes!(logs::processes))
        .routes(routes!(tail::tail))
        .routes(routes!(instances::pipelines))
        .routes(routes!(instances::instance, instances::register, instances::forget_instance))
        .routes(routes!(instances::instance_counts))
        .routes(routes!(clusters::overview))
        .routes(routes!(clusters::clusters))
        .routes(routes!(clusters::cluster, clusters::put_cluster, clusters::remove_cluster))
        .routes(routes!(clusters::flink_processes))
        .routes(routes!(clusters::pull, clusters::pull_progress))
        .routes(routes!(sources::sources))
        .routes(routes!(sources::forget_source))
        .routes(routes!(sources::ingest))
        .routes(routes!(sources::checkpoints))
        .routes(routes!(sources::holds))
        .routes(routes!(debug::switches, debug::switch_on, debug::switch_off))
        .routes(routes!(debug::poll))
        .routes(routes!(failures::deploys))
        .routes(routes!(failures::deploy))
        .routes(routes!(failures::problems))
        .routes(routes!(failures::timeline))
        .routes(routes!(failures::health))
        .routes(routes!(setup::checkup))
        .routes(routes!(setup::recipe))
        .routes(routes!(setup::tokens, setup::create_token, setup::revoke_named_token))
        .routes(routes!(setup::revoke_token))
        .split_for_parts();

    document.servers = Some(vec![Server::new(format!("{base_path}/api/v1"))]);
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    document.security =
        Some(vec![SecurityRequirement::new("token", [""; 0]), SecurityRequirement::default()]);
    let error = ContentBuilder::new().schema(Some(Ref::from_schema_name("Error"))).build();
    let error = ResponseBuilder::new()
        .description("What went wrong, and what to do")
        .content("application/json", error)
        .build();
    for path in document.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.put, &mut path.post, &mut path.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".into(), error.clone().into());
        }
    }

    let unknown =
        async || Failure(Error::not_found("the API has no such route; /api/openapi.json lists them"));
    Router::new()
        .nest("/v1", v1)
        .route("/openapi.json", get(async || Json(document)))
        .fallback(unknown)
        // The extractors have limits of their own, with messages that name them.
        .layer(DefaultBodyLimit::disable())
        .with_state(service)
}
