use axum::{
    Extension, Json,
    extract::{Path, State},
    http::StatusCode,
};
use logvane_model::{Cluster, ClusterAddress, Error, FlinkProcess, Overview, Pull};
use logvane_service::{Caller, Service};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Failure, Reply, extract::Body};

/// How this server is set up, and what is wrong with it
#[utoipa::path(get, path = "/overview", tag = "clusters", responses((status = 200, body = Overview)))]
pub async fn overview(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Reply<Overview> {
    Ok(Json(service.overview(&caller).await?))
}

/// The watched clusters
#[utoipa::path(get, path = "/clusters", tag = "clusters", responses((status = 200, body = Vec<Cluster>)))]
pub async fn clusters(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
) -> Reply<Vec<Cluster>> {
    Ok(Json(service.overview(&caller).await?.clusters))
}

/// One cluster
#[utoipa::path(get, path = "/clusters/{name}", tag = "clusters", params(("name" = String, Path)), responses((status = 200, body = Cluster)))]
pub async fn cluster(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Reply<Cluster> {
    Ok(Json(service.cluster(&caller, &name).await?))
}

/// Watch a cluster, or change its URL
#[utoipa::path(put, path = "/clusters/{name}", tag = "clusters", params(("name" = String, Path)), request_body = ClusterAddress, responses((status = 200, body = Cluster)))]
pub async fn put_cluster(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    Body(address): Body<ClusterAddress>,
) -> Reply<Cluster> {
    Ok(Json(service.put_cluster(&caller, &name, address).await?))
}

/// Stop watching a cluster; its instances and logs stay
#[utoipa::path(delete, path = "/clusters/{name}", tag = "clusters", params(("name" = String, Path)), responses((status = 204, description = "It is no longer watched")))]
pub async fn remove_cluster(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Result<StatusCode, Failure> {
    service.remove_cluster(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A cluster's JobManager and TaskManagers, with their log files
#[utoipa::path(get, path = "/clusters/{name}/processes", tag = "clusters", params(("name" = String, Path)), responses((status = 200, body = Vec<FlinkProcess>)))]
pub async fn flink_processes(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Reply<Vec<FlinkProcess>> {
    Ok(Json(service.flink_processes(&caller, &name).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct FilePath {
    name: String,
    /// `jobmanager`, or a TaskManager's id.
    process: String,
    file: String,
}

/// Start pulling a log file into the store; a later pull adds only the new part
#[utoipa::path(post, path = "/clusters/{name}/processes/{process}/files/{file}/pull", tag = "clusters", params(FilePath), responses((status = 200, body = Pull)))]
pub async fn pull(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(path): Path<FilePath>,
) -> Reply<Pull> {
    Ok(Json(service.pull(&caller, &path.name, &path.process, &path.file).await?))
}

/// How far the latest pull of a file has come
#[utoipa::path(get, path = "/clusters/{name}/processes/{process}/files/{file}/pull", tag = "clusters", params(FilePath), responses((status = 200, body = Pull)))]
pub async fn pull_progress(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    Path(path): Path<FilePath>,
) -> Reply<Pull> {
    let pull = service.pull_progress(&caller, &path.name, &path.process, &path.file).await?;
    Ok(Json(pull.ok_or(Error::not_found("this server has not pulled that file; POST here to start"))?))
}
