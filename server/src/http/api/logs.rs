use axum::{Extension, Json, extract::State};
use logvane_model::{Count, Histogram, LogFilter, LogPage, PageRequest};
use logvane_service::{Caller, Service};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Reply, extract::Params};

/// One page of matching records
#[utoipa::path(get, path = "/logs", tag = "logs", params(LogFilter, PageRequest), responses((status = 200, body = LogPage)))]
pub async fn logs(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, page): Params<LogFilter, PageRequest>,
) -> Reply<LogPage> {
    Ok(Json(service.logs(&caller, filter, page).await?))
}

/// How many records match
#[utoipa::path(get, path = "/count", tag = "logs", params(LogFilter), responses((status = 200, body = Count)))]
pub async fn count(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, _): Params<LogFilter>,
) -> Reply<Count> {
    Ok(Json(service.count(&caller, filter).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Resolution {
    /// The most buckets to return: 60 unless given, 1,000 at most.
    buckets: Option<usize>,
}

/// Matching records by level over time
#[utoipa::path(get, path = "/histogram", tag = "logs", params(LogFilter, Resolution), responses((status = 200, body = Histogram)))]
pub async fn histogram(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, resolution): Params<LogFilter, Resolution>,
) -> Reply<Histogram> {
    Ok(Json(service.histogram(&caller, filter, resolution.buckets).await?))
}

/// The processes that have records
#[utoipa::path(get, path = "/processes", tag = "logs", responses((status = 200, body = Vec<String>)))]
pub async fn processes(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Reply<Vec<String>> {
    Ok(Json(service.processes(&caller).await?))
}
