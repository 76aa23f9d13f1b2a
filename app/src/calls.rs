//! The server functions: thin doors to the service.
//!
//! The service's own errors travel inside a successful reply. The outer error is the transport's.

use leptos::{prelude::*, server_fn::codec::Json};
use logvane_model::{
    Count, Error, FlinkProcess, InstanceCounts, InstanceView, LogFilter, LogPage, Overview, PageRequest,
    PipelineFilter, PipelineList, Pull, Result,
};
#[cfg(feature = "ssr")]
use logvane_service::{Caller, Service};

use crate::text::Lang;

/// Where the functions are served, under the base path. The macro below takes only a literal.
pub const PREFIX: &str = "/call";

pub type Reply<T> = std::result::Result<Result<T>, ServerFnError>;

pub fn outcome<T>(reply: Reply<T>, t: Lang) -> Result<T> {
    reply.unwrap_or_else(|_| Err(Error::unavailable(t.server_unreachable())))
}

#[cfg(feature = "ssr")]
fn door() -> std::result::Result<(Service, Caller), ServerFnError> {
    let service = use_context().ok_or_else(|| ServerFnError::new("the request has no service"))?;
    let caller = use_context().ok_or_else(|| ServerFnError::new("the request has no caller"))?;
    Ok((service, caller))
}

#[server(name = GetOverview, prefix = "/call", endpoint = "overview", input = Json)]
pub async fn overview() -> Reply<Overview> {
    let (service, caller) = door()?;
    Ok(service.overview(&caller).await)
}

#[server(name = GetPipelines, prefix = "/call", endpoint = "pipelines", input = Json)]
pub async fn pipelines(filter: PipelineFilter) -> Reply<PipelineList> {
    let (service, caller) = door()?;
    Ok(service.pipelines(&caller, filter).await)
}

#[server(name = GetInstance, prefix = "/call", endpoint = "instance", input = Json)]
pub async fn instance(id: String) -> Reply<InstanceView> {
    let (service, caller) = door()?;
    Ok(service.instance(&caller, &id).await)
}

#[server(name = GetInstanceCounts, prefix = "/call", endpoint = "instance-counts", input = Json)]
pub async fn instance_counts(id: String) -> Reply<InstanceCounts> {
    let (service, caller) = door()?;
    Ok(service.instance_counts(&caller, &id).await)
}

#[server(name = GetLogs, prefix = "/call", endpoint = "logs", input = Json)]
pub async fn logs(filter: LogFilter, page: PageRequest) -> Reply<LogPage> {
    let (service, caller) = door()?;
    Ok(service.logs(&caller, filter, page).await)
}

#[server(name = GetCount, prefix = "/call", endpoint = "count", input = Json)]
pub async fn count(filter: LogFilter) -> Reply<Count> {
    let (service, caller) = door()?;
    Ok(service.count(&caller, filter).await)
}

#[server(name = GetProcesses, prefix = "/call", endpoint = "processes", input = Json)]
pub async fn processes() -> Reply<Vec<String>> {
    let (service, caller) = door()?;
    Ok(service.processes(&caller).await)
}

#[server(name = GetFlinkProcesses, prefix = "/call", endpoint = "flink-processes", input = Json)]
pub async fn flink_processes(cluster: String) -> Reply<Vec<FlinkProcess>> {
    let (service, caller) = door()?;
    Ok(service.flink_processes(&caller, &cluster).await)
}

#[server(name = StartPull, prefix = "/call", endpoint = "pull", input = Json)]
pub async fn pull(cluster: String, process: String, file: String) -> Reply<Pull> {
    let (service, caller) = door()?;
    Ok(service.pull(&caller, &cluster, &process, &file).await)
}

#[server(name = GetPullProgress, prefix = "/call", endpoint = "pull-progress", input = Json)]
pub async fn pull_progress(cluster: String, process: String, file: String) -> Reply<Option<Pull>> {
    let (service, caller) = door()?;
    Ok(service.pull_progress(&caller, &cluster, &process, &file).await)
}
