use std::net::SocketAddr;

use axum::{
    Extension, Json,
    extract::{ConnectInfo, Path, Request, State},
};
use logvane_ingest::Form;
use logvane_model::{Count, Error, Forgotten, SourceInfo, limits};
use logvane_service::{Caller, Numbering, Sender, Service};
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
    /// The sender's name; its address by default. With `position`, one that it never uses for another series.
    source: Option<String>,
    /// The number of the first line, for a sender that counts them from 0 with no holes.
    position: Option<u64>,
}

/// Store text, JSON lines, numbered lines, or one of Logvane's own batches
///
/// The reply comes once the records are durable, and counts them. Sending numbered lines or a batch
/// again adds nothing. Lines may be gzipped, with `Content-Encoding: gzip`.
#[utoipa::path(
    post, path = "/ingest", tag = "sources", params(Numbers),
    request_body(content(("text/plain"), ("application/json"), ("application/x-ndjson"), ("application/vnd.logvane.batch"))),
    responses((status = 200, body = Count)),
)]
pub async fn ingest(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Params(numbers, _): Params<Numbers>,
    request: Request,
) -> Reply<Count> {
    let media_type = text(request.headers(), "content-type").unwrap_or_default().to_ascii_lowercase();
    let is_gzipped = match text(request.headers(), "content-encoding") {
        None | Some("identity") => false,
        Some("gzip") => true,
        Some(other) => {
            return Err(Error::invalid(format!(
                "a body cannot be packed as `{other}`; use gzip, or nothing"
            ))
            .into());
        }
    };
    if media_type.contains("msgpack") {
        return Err(Error::invalid("the body is MessagePack; set the sender's format to json_lines").into());
    }
    let sender = match numbers {
        Numbers { source: Some(source), position: Some(position) } => {
            Sender::Numbering(Numbering { source, position })
        }
        Numbers { source, position: None } => {
            let form = if media_type.starts_with("application/json") { Form::Json } else { Form::Unstated };
            Sender::Named(source.unwrap_or_else(|| peer.ip().to_canonical().to_string()), form)
        }
        _ => return Err(Error::invalid("`position` numbers the lines of a `source`; give both").into()),
    };
    let body = body_within(request, limits::BATCH_BYTES).await?;
    let count = match media_type == Batch::MEDIA_TYPE {
        true => service.ingest(&caller, body).await?,
        false => service.ingest_lines(&caller, sender, body, is_gzipped).await?,
    };
    Ok(Json(Count { count, ..Count::default() }))
}

/// How far the files that start one way have been read
///
/// For `logvane import` and `logvane collect`. Its form can change with the batch format.
#[utoipa::path(get, path = "/ingest/files/{fingerprint}", tag = "sources", params(("fingerprint" = u64, Path)), responses((status = 200, body = Vec<Object>)))]
pub async fn checkpoints(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(fingerprint): Path<u64>,
) -> Reply<Vec<FileCheckpoint>> {
    Ok(Json(service.checkpoints(&caller, fingerprint).await?))
}
