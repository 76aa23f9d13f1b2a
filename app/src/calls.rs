//! The server functions: thin doors to the service.
//!
//! The service's own errors travel inside a successful reply. The outer error is the transport's.

use leptos::{prelude::*, server_fn::codec::Json};
use logvane_model::{
    ClusterCheck, Comparison, Count, Deploy, DeployFilter, DeployList, Error, FieldValue, FlinkProcess,
    Graph, Health, Histogram, Hits, InstanceCounts, InstanceView, LogFilter, LogPage, Marks, Overview,
    PageRequest, PatternList, PipelineFilter, PipelineList, ProblemFilter, ProblemList, Pull, Reason, Recipe,
    RecipeRequest, Result, Switch, SwitchChange, SwitchRequest, Timeline,
};
#[cfg(feature = "ssr")]
use logvane_service::{Caller, Service};

use crate::{browser, text::Lang};

/// Where the functions are served, under the base path. The macro below takes only a literal.
pub const PREFIX: &str = "/call";

pub type Reply<T> = std::result::Result<Result<T>, ServerFnError>;

pub fn outcome<T>(reply: Reply<T>, t: Lang) -> Result<T> {
    reply.unwrap_or_else(|error| {
        // Any other error means that something answered, and the transport hides with what status.
        if !matches!(error, ServerFnError::Request(_)) {
            browser::reload_if_signed_out();
        }
        Err(no_answer(t))
    })
}

pub fn no_answer(t: Lang) -> Error {
    Error::unavailable(t.server_unreachable()).because(Reason::NoAnswer)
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
pub async fn logs(filter: LogFilter, page: PageRequest, once_stored: Marks) -> Reply<LogPage> {
    let (service, caller) = door()?;
    let page = async {
        service.await_stored(&caller, once_stored).await?;
        service.logs(&caller, filter, page).await
    };
    Ok(page.await)
}

#[server(name = GetPatterns, prefix = "/call", endpoint = "patterns", input = Json)]
pub async fn patterns(filter: LogFilter) -> Reply<PatternList> {
    let (service, caller) = door()?;
    Ok(service.patterns(&caller, filter).await)
}

#[server(name = GetHits, prefix = "/call", endpoint = "hits", input = Json)]
pub async fn hits(filter: LogFilter) -> Reply<Hits> {
    let (service, caller) = door()?;
    Ok(service.hits(&caller, filter).await)
}

#[server(name = GetValues, prefix = "/call", endpoint = "values", input = Json)]
pub async fn values(filter: LogFilter, field: String, holding: String) -> Reply<Vec<FieldValue>> {
    let (service, caller) = door()?;
    Ok(service.values(&caller, filter, &field, &holding).await)
}

#[server(name = GetComparison, prefix = "/call", endpoint = "compare", input = Json)]
pub async fn compare(instance: String, other: String) -> Reply<Comparison> {
    let (service, caller) = door()?;
    Ok(service.compare(&caller, &instance, &other).await)
}

#[server(name = GetFoldedGraph, prefix = "/call", endpoint = "folded-graph", input = Json)]
pub async fn folded_graph(id: String) -> Reply<Graph> {
    let (service, caller) = door()?;
    Ok(service.folded_graph(&caller, &id).await)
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

#[server(name = GetHistogram, prefix = "/call", endpoint = "histogram", input = Json)]
pub async fn histogram(filter: LogFilter, buckets: usize) -> Reply<Histogram> {
    let (service, caller) = door()?;
    Ok(service.histogram(&caller, filter, Some(buckets)).await)
}

#[server(name = GetSwitches, prefix = "/call", endpoint = "switches", input = Json)]
pub async fn switches(instance: String) -> Reply<Vec<Switch>> {
    let (service, caller) = door()?;
    Ok(service.switches(&caller, Some(&instance)).await)
}

#[server(name = SwitchOn, prefix = "/call", endpoint = "switch-on", input = Json)]
pub async fn switch_on(request: SwitchRequest) -> Reply<Switch> {
    let (service, caller) = door()?;
    Ok(service.switch_on(&caller, request).await)
}

#[server(name = SwitchOff, prefix = "/call", endpoint = "switch-off", input = Json)]
pub async fn switch_off(instance: String, node: Option<String>) -> Reply<Vec<SwitchChange>> {
    let (service, caller) = door()?;
    Ok(service.switch_off(&caller, &instance, node.as_deref()).await)
}

#[server(name = GetCheckup, prefix = "/call", endpoint = "checkup", input = Json)]
pub async fn checkup() -> Reply<Vec<ClusterCheck>> {
    let (service, caller) = door()?;
    Ok(service.checkup(&caller).await)
}

#[server(name = GetRecipe, prefix = "/call", endpoint = "recipe", input = Json)]
pub async fn recipe(request: RecipeRequest) -> Reply<Recipe> {
    let (service, caller) = door()?;
    Ok(service.recipe(&caller, request).await)
}

#[server(name = GetDeploys, prefix = "/call", endpoint = "deploys", input = Json)]
pub async fn deploys(filter: DeployFilter) -> Reply<DeployList> {
    let (service, caller) = door()?;
    Ok(service.deploys(&caller, filter).await)
}

#[server(name = GetDeploy, prefix = "/call", endpoint = "deploy", input = Json)]
pub async fn deploy(id: String) -> Reply<Deploy> {
    let (service, caller) = door()?;
    Ok(service.deploy(&caller, &id).await)
}

#[server(name = GetProblems, prefix = "/call", endpoint = "problems", input = Json)]
pub async fn problems(filter: ProblemFilter) -> Reply<ProblemList> {
    let (service, caller) = door()?;
    Ok(service.problems(&caller, filter).await)
}

#[server(name = GetTimeline, prefix = "/call", endpoint = "timeline", input = Json)]
pub async fn timeline(id: String) -> Reply<Timeline> {
    let (service, caller) = door()?;
    Ok(service.timeline(&caller, &id).await)
}

#[server(name = GetRestartCounts, prefix = "/call", endpoint = "restart-counts", input = Json)]
pub async fn restart_counts(id: String) -> Reply<Vec<(String, usize)>> {
    let (service, caller) = door()?;
    let counts = async {
        let mut counts = Vec::new();
        for sibling in service.instance(&caller, &id).await?.siblings {
            let count = service.timeline(&caller, &sibling.id).await?.restart_count();
            counts.push((sibling.id, count));
        }
        Ok(counts)
    };
    Ok(counts.await)
}

#[server(name = GetHealth, prefix = "/call", endpoint = "health", input = Json)]
pub async fn health(id: String) -> Reply<Health> {
    let (service, caller) = door()?;
    Ok(service.health(&caller, &id).await)
}
