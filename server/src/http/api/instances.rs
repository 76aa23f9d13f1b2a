use axum::{
    Extension, Json,
    extract::{Path, State},
};
use logvane_model::{
    Forgotten, Instance, InstanceCounts, InstanceView, PipelineFilter, PipelineList, Registration,
};
use logvane_service::{Caller, Service};

use super::{
    Reply,
    extract::{Body, DryRun, Params},
};

/// Pipelines and their instances
#[utoipa::path(get, path = "/pipelines", tag = "instances", params(PipelineFilter), responses((status = 200, body = PipelineList)))]
pub async fn pipelines(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Params(filter, _): Params<PipelineFilter>,
) -> Reply<PipelineList> {
    Ok(Json(service.pipelines(&caller, filter).await?))
}

/// An instance and its graph, by run id or job id
#[utoipa::path(get, path = "/instances/{id}", tag = "instances", params(("id" = String, Path)), responses((status = 200, body = InstanceView)))]
pub async fn instance(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Reply<InstanceView> {
    Ok(Json(service.instance(&caller, &id).await?))
}

/// Register a run: its pipeline, cluster, job and graph
#[utoipa::path(put, path = "/instances/{id}", tag = "instances", params(("id" = String, Path)), request_body = Registration, responses((status = 200, body = Instance)))]
pub async fn register(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
    Body(registration): Body<Registration>,
) -> Reply<Instance> {
    Ok(Json(service.register(&caller, &id, registration).await?))
}

/// Remove an instance and its records for good
#[utoipa::path(delete, path = "/instances/{id}", tag = "instances", params(("id" = String, Path), DryRun), responses((status = 200, body = Forgotten)))]
pub async fn forget_instance(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
    Params(DryRun { dry_run }, _): Params<DryRun>,
) -> Reply<Forgotten> {
    Ok(Json(service.forget_instance(&caller, &id, dry_run).await?))
}

/// An instance's records by node, chain and level
#[utoipa::path(get, path = "/instances/{id}/counts", tag = "instances", params(("id" = String, Path)), responses((status = 200, body = InstanceCounts)))]
pub async fn instance_counts(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(id): Path<String>,
) -> Reply<InstanceCounts> {
    Ok(Json(service.instance_counts(&caller, &id).await?))
}
