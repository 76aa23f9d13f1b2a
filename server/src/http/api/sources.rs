use axum::{
    Extension, Json,
    extract::{Path, Request, State},
    http::header,
};
use logvane_model::{Count, Error, Forgotten, SourceInfo, limits};
use logvane_service::{Caller, Service};
use logvane_store::{Batch, FileCheckpoint};

use super::{
    Reply,
    extract::{DryRun, Params, body_within},
};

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

/// Store one of Logvane's own batches
///
/// The reply comes once the batch is durable, and counts its records. Sending it again adds nothing.
#[utoipa::path(post, path = "/ingest", tag = "sources", request_body(content_type = "application/vnd.logvane.batch"), responses((status = 200, body = Count)))]
pub async fn ingest(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Reply<Count> {
    if request.headers().get(header::CONTENT_TYPE).is_none_or(|media_type| media_type != Batch::MEDIA_TYPE) {
        let remedy = "send text with `logvane import - --server URL`";
        return Err(Error::invalid(format!("this route takes {}; {remedy}", Batch::MEDIA_TYPE)).into());
    }
    let count = service.ingest(&caller, body_within(request, limits::BATCH_BYTES).await?).await?;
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
