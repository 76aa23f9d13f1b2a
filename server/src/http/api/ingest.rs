//! Takes in records, and tells `import` and `collect` what it has.

use std::net::SocketAddr;

use axum::{
    Extension, Json,
    extract::{ConnectInfo, Path, Request, State},
};
use futures::TryStreamExt;
use logvane_model::{Error, Stored};
use logvane_service::{Caller, Form, Numbering, Post, Service};
use logvane_store::{Batch, Contents, FileCheckpoint};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    Reply,
    extract::{Body, Params},
};
use crate::http::guard::header_text;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LineNumbers {
    /// The sender's name; its address by default. With `position`, one that it never uses for another series.
    source: Option<String>,
    /// The number of the first line, for a sender that counts them from 0 with no holes.
    position: Option<u64>,
}

/// Store text, JSON lines, numbered lines, or one of Logvane's own batches
///
/// The reply comes once the records are durable, and counts them. Sending numbered lines or a batch
/// again adds nothing. The body may be gzipped. After a 503, send it again.
#[utoipa::path(
    post, path = "/ingest", tag = "sources", params(LineNumbers),
    request_body(content(("text/plain"), ("application/json"), ("application/x-ndjson"), ("application/vnd.logvane.batch"))),
    responses((status = 200, body = Stored)),
)]
pub async fn ingest(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Params(numbers, _): Params<LineNumbers>,
    request: Request,
) -> Reply<Stored> {
    let media_type = header_text(request.headers(), "content-type").unwrap_or_default().to_ascii_lowercase();
    if let Some(packing) =
        header_text(request.headers(), "content-encoding").filter(|it| !["identity", "gzip"].contains(it))
    {
        return Err(
            Error::invalid(format!("a body cannot be packed as `{packing}`; use gzip, or nothing")).into()
        );
    }
    if media_type.contains("msgpack") {
        return Err(Error::invalid("the body is MessagePack; set the sender's format to json_lines").into());
    }
    let form = Form::of(&media_type)?;
    let post = match numbers {
        _ if media_type == Batch::MEDIA_TYPE => Post::Batch,
        LineNumbers { source: Some(source), position: Some(position) } => {
            Post::Numbered(Numbering { source, position }, form)
        }
        LineNumbers { source, position: None } => {
            Post::Named(source.unwrap_or_else(|| peer.ip().to_canonical().to_string()), form)
        }
        _ => return Err(Error::invalid("`position` numbers the lines of a `source`; give both").into()),
    };
    let length = header_text(request.headers(), "content-length").and_then(|length| length.parse().ok());
    let cut_short = |_| Error::invalid("the body is cut short, and none of it was stored; send it again");
    Ok(Json(
        service
            .post(&caller, post, length, request.into_body().into_data_stream().map_err(cut_short))
            .await?,
    ))
}

/// Whether the store has some records of a file
///
/// For `logvane import` and `logvane collect`. Its form can change with the batch format.
#[utoipa::path(post, path = "/ingest/held", tag = "sources", request_body = Object, responses((status = 200, body = bool)))]
pub async fn holds(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Body(contents): Body<Contents>,
) -> Reply<bool> {
    Ok(Json(service.holds(&caller, contents).await?))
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
