//! The parts of Flink's replies that are used. Whatever differs from 1.15 to 2.x has a default.

use std::collections::BTreeMap;

use logvane_model::{FlinkFile, JobState, Time};
use serde::Deserialize;
use serde_json::Value;

use crate::plan::{self, Input, Plan, Vertex};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobSummary {
    pub id: String,
    pub name: String,
    pub state: JobState,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// When its state last changed, in the cluster's milliseconds.
    pub modified: i64,
    /// Every task runs, or some have finished, as a batch job's do in turn.
    pub is_at_work: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Config {
    pub flink_version: String,
    /// In milliseconds.
    pub timezone_offset: Option<i32>,
}

#[derive(Deserialize)]
pub(super) struct Jobs {
    pub jobs: Vec<Job>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Job {
    jid: String,
    name: Option<String>,
    state: JobState,
    start_time: Option<i64>,
    end_time: Option<i64>,
    last_modification: Option<i64>,
    #[serde(default)]
    tasks: BTreeMap<String, u64>,
}

impl From<Job> for JobSummary {
    fn from(job: Job) -> Self {
        let tasks = |state: &str| job.tasks.get(state).copied().unwrap_or(0);
        Self {
            is_at_work: tasks("finished") > 0 || (tasks("total") > 0 && tasks("running") == tasks("total")),
            id: job.jid,
            name: job.name.unwrap_or_default(),
            state: job.state,
            started: time(job.start_time),
            ended: time(job.end_time),
            modified: job.last_modification.unwrap_or(0),
        }
    }
}

/// Flink writes -1 or 0 for a time that has not come.
pub(super) fn time(millis: Option<i64>) -> Option<Time> {
    millis.filter(|millis| *millis > 0).map(Time::from_millis)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanReply {
    pub plan: Plan,
    /// It has at most the names of the chains, as while the adaptive scheduler waits for slots.
    pub is_outline: bool,
    /// The job's state when Flink cached this, which its exceptions share.
    pub state: Option<JobState>,
    pub started: Option<Time>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct JobDetails {
    state: Option<JobState>,
    start_time: Option<i64>,
    vertices: Option<Vec<VertexDetails>>,
    plan: Option<JobPlan>,
}

#[derive(Deserialize)]
struct VertexDetails {
    id: String,
    name: String,
    parallelism: Option<i64>,
}

#[derive(Deserialize)]
struct JobPlan {
    nodes: Option<Vec<PlanNode>>,
}

#[derive(Default, Deserialize)]
struct PlanNode {
    id: String,
    parallelism: Option<i64>,
    description: Option<String>,
    inputs: Option<Vec<PlanInput>>,
}

#[derive(Deserialize)]
struct PlanInput {
    id: String,
    ship_strategy: Option<String>,
}

impl From<JobDetails> for PlanReply {
    fn from(details: JobDetails) -> Self {
        let nodes = details.plan.and_then(|plan| plan.nodes).unwrap_or_default();
        let is_outline = nodes.is_empty();
        let mut nodes: BTreeMap<_, _> = nodes.into_iter().map(|node| (node.id.clone(), node)).collect();
        let listed = details.vertices.into_iter().flatten().map(|VertexDetails { id, name, parallelism }| {
            let node = nodes.remove(&id).unwrap_or_default();
            vertex(name, PlanNode { id, parallelism: parallelism.or(node.parallelism), ..node })
        });
        let mut vertices: Vec<_> = listed.collect();
        // A job that has not been scheduled yet can have a plan and no vertices.
        vertices.extend(nodes.into_values().map(|node| vertex(String::new(), node)));
        Self { plan: Plan { vertices }, is_outline, state: details.state, started: time(details.start_time) }
    }
}

fn vertex(name: String, node: PlanNode) -> Vertex {
    let operators = plan::operators(&name, &node.description.unwrap_or_default());
    let head = operators.first().filter(|_| name.is_empty()).map(|head| head.name.clone());
    let input = |input: PlanInput| Input { from: input.id, ship: input.ship_strategy };
    Vertex {
        id: node.id,
        name: head.unwrap_or(name),
        parallelism: node.parallelism.filter(|count| *count > 0).and_then(|count| count.try_into().ok()),
        operators,
        inputs: node.inputs.into_iter().flatten().map(input).collect(),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct JobConfig {
    pub execution_config: Option<ExecutionConfig>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct ExecutionConfig {
    pub user_config: Option<BTreeMap<String, Option<String>>>,
    #[serde(flatten)]
    pub execution: BTreeMap<String, Value>,
}

/// What a job has set for itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JobConfiguration {
    /// Its global parameters.
    pub parameters: BTreeMap<String, String>,
    /// Such as `restart-strategy` and `object-reuse-mode`.
    pub execution: BTreeMap<String, String>,
}

impl From<JobConfig> for JobConfiguration {
    fn from(reply: JobConfig) -> Self {
        let mut configuration = Self::default();
        let Some(ExecutionConfig { user_config, execution }) = reply.execution_config else {
            return configuration;
        };
        for (key, value) in user_config.unwrap_or_default() {
            configuration.parameters.extend(value.map(|value| (key, value)));
        }
        for (key, value) in execution {
            configuration.execution.insert(key, value.as_str().map_or_else(|| value.to_string(), Into::into));
        }
        configuration
    }
}

#[derive(Deserialize)]
pub(super) struct Setting {
    pub key: String,
    pub value: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct TaskManagers {
    pub taskmanagers: Vec<TaskManager>,
}

#[derive(Deserialize)]
pub(super) struct TaskManager {
    pub id: String,
}

#[derive(Deserialize)]
pub(super) struct LogFiles {
    pub logs: Vec<LogFile>,
}

#[derive(Deserialize)]
pub(super) struct LogFile {
    name: String,
    size: u64,
    mtime: Option<i64>,
}

impl From<LogFile> for FlinkFile {
    fn from(file: LogFile) -> Self {
        Self { name: file.name, bytes: file.size, modified: time(file.mtime), pull: None }
    }
}

#[derive(Deserialize)]
pub(super) struct LogUrl {
    pub url: String,
}
