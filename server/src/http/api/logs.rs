use axum::{Extension, Json, extract::State};
use logvane_model::{
    Comparison, Count, FieldValue, Histogram, Hits, LogFilter, LogPage, PageRequest, PatternList,
};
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

/// Matching records, grouped by their level and the wording of their first line
#[utoipa::path(get, path = "/patterns", tag = "logs", params(LogFilter), responses((status = 200, body = PatternList)))]
pub async fn patterns(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, _): Params<LogFilter>,
) -> Reply<PatternList> {
    Ok(Json(service.patterns(&caller, filter).await?))
}

/// How many records match on each node and chain of an instance
#[utoipa::path(get, path = "/hits", tag = "logs", params(LogFilter), responses((status = 200, body = Hits)))]
pub async fn hits(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, _): Params<LogFilter>,
) -> Reply<Hits> {
    Ok(Json(service.hits(&caller, filter).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Completion {
    /// As a search names it, such as `logger` or `mdc.orderId`. `mdc` alone gives the MDC's keys.
    field: String,
    /// Only values that hold this text, in any case.
    holding: Option<String>,
}

/// The 50 most frequent values of a field, among the matching records that 200 ms reach
#[utoipa::path(get, path = "/values", tag = "logs", params(LogFilter, Completion), responses((status = 200, body = Vec<FieldValue>)))]
pub async fn values(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, Completion { field, holding }): Params<LogFilter, Completion>,
) -> Reply<Vec<FieldValue>> {
    Ok(Json(service.values(&caller, filter, &field, &holding.unwrap_or_default()).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Pair {
    /// A run id or a Flink job id.
    instance: String,
    /// The instance to compare it with. Unless given, a twin that runs or else an earlier deploy that ran.
    with: Option<String>,
}

/// How one instance's patterns and problems differ from another's, node by node
#[utoipa::path(get, path = "/compare", tag = "logs", params(Pair), responses((status = 200, body = Comparison)))]
pub async fn compare(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(pair, _): Params<Pair>,
) -> Reply<Comparison> {
    Ok(Json(service.compare(&caller, &pair.instance, &pair.with.unwrap_or_default()).await?))
}

/// The processes that have records
#[utoipa::path(get, path = "/processes", tag = "logs", responses((status = 200, body = Vec<String>)))]
pub async fn processes(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Reply<Vec<String>> {
    Ok(Json(service.processes(&caller).await?))
}
