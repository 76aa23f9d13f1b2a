use axum::{
    Extension, Json,
    extract::{Path, State},
};
use logvane_model::{Deploy, DeployFilter, DeployList, Health, ProblemFilter, ProblemList, Timeline};
use logvane_service::{Caller, Service};

use super::{Reply, extract::Params};

/// Every attempt to deploy a job
#[utoipa::path(get, path = "/deploys", tag = "failures", params(DeployFilter), responses((status = 200, body = DeployList)))]
pub async fn deploys(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, _): Params<DeployFilter>,
) -> Reply<DeployList> {
    Ok(Json(service.deploys(&caller, filter).await?))
}

/// One deploy, with its root cause if it failed
///
/// An id that is not known yet gives the outcome `awaited`.
#[utoipa::path(get, path = "/deploys/{id}", tag = "failures", params(("id" = String, Path)), responses((status = 200, body = Deploy)))]
pub async fn deploy(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Reply<Deploy> {
    Ok(Json(service.deploy(&caller, &id).await?))
}

/// The exceptions of an instance or a pipeline, grouped by cause
#[utoipa::path(get, path = "/problems", tag = "failures", params(ProblemFilter), responses((status = 200, body = ProblemList)))]
pub async fn problems(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, _): Params<ProblemFilter>,
) -> Reply<ProblemList> {
    Ok(Json(service.problems(&caller, filter).await?))
}

/// An instance's restarts, failed checkpoints and debug switches
#[utoipa::path(get, path = "/instances/{id}/timeline", tag = "failures", params(("id" = String, Path)), responses((status = 200, body = Timeline)))]
pub async fn timeline(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Reply<Timeline> {
    Ok(Json(service.timeline(&caller, &id).await?))
}

/// The state and load of an instance's chains
#[utoipa::path(get, path = "/instances/{id}/health", tag = "failures", params(("id" = String, Path)), responses((status = 200, body = Health)))]
pub async fn health(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Reply<Health> {
    Ok(Json(service.health(&caller, &id).await?))
}
