use axum::{
    Extension, Json,
    extract::{Path, Request, State},
};
use logvane_model::{Count, Error, Forgotten, SourceInfo, limits};
use logvane_service::{Caller, Numbering, Service};
use logvane_store::{Batch, FileCheckpoint};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    Reply,
    extract::{DryRun, Params, body_within},
};
use crate::http::guard::text;

/// The files and Kafka partitions that were read
#[utoipa::path(get, path = "/sources", tag = "sources", responses((status = 200, body = Vec<SourceInfo>)))]
pub async fn sources(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Reply<Vec<SourceInfo>> {
    Ok(Json(service.sources(&caller).await?))
}

/// Remove a source and its records for good
#[utoipa::path(delete, path = "/sources/{id}", tag = "sources", params(("id" = String, Path), DryRun), responses((status = 200, body = Forgotten)))]
pub async fn forget_source(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
    Params(DryRun { dry_run }, _): Params<DryRun>,
) -> Reply<Forgotten> {
    Ok(Json(service.forget_source(&caller, id.parse()?, dry_run).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Numbers {
    /// For lines: a name that the sender never uses for another series of them.
    source: Option<String>,
    /// For lines: the number of the first. The sender counts from 0, with no holes.
    position: Option<u64>,
}

/// Store numbered lines, or one of Logvane's own batches
///
/// The reply comes once the records are durable, and counts them. Sending them again adds nothing.
/// Lines may be gzipped, with `Content-Encoding: gzip`.
#[utoipa::path(
    post, path = "/ingest", tag = "sources", params(Numbers),
    request_body(content(("application/x-ndjson"), ("application/vnd.logvane.batch"))),
    responses((status = 200, body = Count)),
)]
pub async fn ingest(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(numbers, _): Params<Numbers>,
    request: Request,
) -> Reply<Count> {
    let is_batch = text(request.headers(), "content-type") == Some(Batch::MEDIA_TYPE);
    let is_gzipped = text(request.headers(), "content-encoding") == Some("gzip");
    let body = body_within(request, limits::BATCH_BYTES);
    let count = match numbers {
        _ if is_batch => service.ingest(&caller, body.await?).await?,
        Numbers { source: Some(source), position: Some(position) } => {
            service.ingest_lines(&caller, Numbering { source, position }, body.await?, is_gzipped).await?
        }
        _ => {
            return Err(
                Error::invalid("lines need `source` and `position`, so that a resend adds nothing").into()
            );
        }
    };
    Ok(Json(Count { count, ..Count::default() }))
}

/// How far the files that start one way have been read
///
/// For `logvane import`. Its form can change with the batch format.
#[utoipa::path(get, path = "/ingest/files/{fingerprint}", tag = "sources", params(("fingerprint" = u64, Path)), responses((status = 200, body = Vec<Object>)))]
pub async fn checkpoints(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(fingerprint): Path<u64>,
) -> Reply<Vec<FileCheckpoint>> {
    Ok(Json(service.checkpoints(&caller, fingerprint).await?))
}
