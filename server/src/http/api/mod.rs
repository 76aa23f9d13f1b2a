//! `/api/v1`, and the OpenAPI document that is generated from its routes.

mod declared;
mod export;
mod extract;
mod ingest;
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

pub use self::extract::Body;

#[derive(OpenApi)]
#[openapi(info(title = "Logvane"), components(schemas(Error, Order, TailRequest, TailMessage)))]
struct Document;

type Reply<T> = Result<Json<T>, ErrorReply>;

pub struct ErrorReply(pub Error);

impl From<Error> for ErrorReply {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for ErrorReply {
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
    // These stream, or speak in the store's own types, so they are not declared as operations.
    let written_by_hand = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(export::export))
        .routes(routes!(tail::tail))
        .routes(routes!(ingest::ingest))
        .routes(routes!(ingest::checkpoints))
        .routes(routes!(ingest::holds));
    let (v1, mut document) = declared::add_routes(written_by_hand).split_for_parts();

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
        async || ErrorReply(Error::not_found("the API has no such route; /api/openapi.json lists them"));
    Router::new()
        .nest("/v1", v1)
        .route("/openapi.json", get(async || Json(document)))
        .fallback(unknown)
        // The extractors have limits of their own, with messages that name them.
        .layer(DefaultBodyLimit::disable())
        .with_state(service)
}
