//! What happens to a job once it is submitted: its failures and its chains' load.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt, stream};
use logvane_model::{ChainHealth, JobState, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Client, FlinkError, replies::time};

const REQUESTS_AT_ONCE: usize = 4;
/// Of the failures that share a restart.
const OTHER_CAUSES: usize = 8;
const METRICS: [&str; 4] = [
    "numRecordsInPerSecond",
    "numRecordsOutPerSecond",
    "busyTimeMsPerSecond",
    "backPressuredTimeMsPerSecond",
];

/// An entry of a job's exception history. It is stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Incident {
    pub time: Time,
    pub trace: String,
    /// The chain's name, the subtask and the attempt. Missing for a failure of the whole job.
    pub task: Option<(String, u32, u32)>,
    pub task_manager: Option<String>,
    /// How many other tasks failed with it.
    pub concurrent: u64,
    /// The first few of those failures, one for each cause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Incident>,
}

/// An application of Flink 2.x that failed before it had a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedApplication {
    pub id: String,
    pub name: String,
    pub started: Option<Time>,
    pub ended: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Exceptions {
    exception_history: Entries,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entries {
    entries: Vec<ExceptionEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExceptionEntry {
    stacktrace: String,
    timestamp: i64,
    task_name: Option<String>,
    task_manager_id: Option<String>,
    concurrent_exceptions: Vec<ExceptionEntry>,
}

impl From<ExceptionEntry> for Incident {
    fn from(entry: ExceptionEntry) -> Self {
        // Such as `parse -> validate (1/2) - execution #2`.
        let task = |text: String| {
            let (task, attempt) = text.rsplit_once(") - execution #")?;
            let (name, subtask) = task.rsplit_once(" (")?;
            let subtask = subtask.split_once('/')?.0.parse::<u32>().ok()?.checked_sub(1)?;
            Some((name.into(), subtask, attempt.parse().ok()?))
        };
        let concurrent = entry.concurrent_exceptions.len() as u64;
        let mut others = Vec::<Self>::new();
        for other in entry.concurrent_exceptions {
            let is_known = other.stacktrace == entry.stacktrace
                || others.iter().any(|known| known.trace == other.stacktrace);
            if !is_known && others.len() < OTHER_CAUSES {
                others.push(ExceptionEntry { concurrent_exceptions: Vec::new(), ..other }.into());
            }
        }
        Self {
            time: Time::from_millis(entry.timestamp),
            trace: entry.stacktrace,
            task: entry.task_name.and_then(task),
            task_manager: entry.task_manager_id,
            concurrent,
            others,
        }
    }
}

impl Client {
    /// Newest first. Flink keeps only the last 16.
    pub async fn incidents(&self, job: &str) -> Result<Vec<Incident>, FlinkError> {
        self.exceptions(&["jobs", job, "exceptions"]).await
    }

    pub async fn application_incidents(&self, application: &str) -> Result<Vec<Incident>, FlinkError> {
        self.exceptions(&["applications", application, "exceptions"]).await
    }

    /// A Flink that has no applications has none.
    pub async fn failed_applications(&self) -> Result<Vec<FailedApplication>, FlinkError> {
        let reply = self.get_if_there(&["applications", "overview"]).await?;
        let is_wanted = |app: &&Value| {
            app["status"] == "FAILED" && app["jobs"].as_object().is_none_or(|jobs| jobs.is_empty())
        };
        let application = |app: &Value| FailedApplication {
            id: text(&app["id"]),
            name: text(&app["name"]),
            started: time(app["start-time"].as_i64()),
            ended: time(app["end-time"].as_i64()),
        };
        Ok(items(&reply["applications"]).filter(is_wanted).map(application).collect())
    }

    /// When the last of these vertices' subtasks began to run in its latest attempt, if all did.
    pub async fn running_since(&self, job: &str, vertices: &[String]) -> Result<Option<Time>, FlinkError> {
        let mut times = Vec::new();
        for vertex in vertices {
            let reply: Value = self.get(&["jobs", job, "vertices", vertex, "subtasktimes"]).await?;
            times.extend(
                items(&reply["subtasks"]).map(|subtask| time(subtask["timestamps"]["RUNNING"].as_i64())),
            );
            if times.contains(&None) {
                return Ok(None);
            }
        }
        Ok(times.into_iter().flatten().max())
    }

    /// By vertex id. Flink gathers metrics on request, so the first call may bring none.
    pub async fn health(
        &self,
        job: &str,
        checkpoint: Option<u64>,
    ) -> Result<BTreeMap<String, ChainHealth>, FlinkError> {
        let details: Value = self.get(&["jobs", job]).await?;
        let sizes = match checkpoint {
            Some(id) => self.get_if_there(&["jobs", job, "checkpoints", "details", &id.to_string()]).await?,
            None => Value::Null,
        };
        let state = JobState::deserialize(&details["state"]).unwrap_or(JobState::Unknown);
        let chain = async |vertex: &Value| {
            let id = text(&vertex["id"]);
            let metrics =
                if vertex["status"] == "RUNNING" { self.metrics(job, &id).await? } else { Value::Null };
            // A figure that Flink does not have is the text `NaN`.
            let [taken, sent, busy, held_back] =
                [(0, "sum"), (1, "sum"), (2, "max"), (3, "max")].map(|(index, part)| {
                    items(&metrics).find(|metric| metric["id"] == METRICS[index])?[part].as_f64()
                });
            let nodes = || items(&details["plan"]["nodes"]);
            let is_source = nodes().any(|node| node["id"] == *id && node["inputs"].is_null());
            // Flink counts only the records that cross between chains.
            let sends = nodes().flat_map(|node| items(&node["inputs"])).any(|input| input["id"] == *id);
            let share = |millis: f64| (millis / 1000.0).clamp(0.0, 1.0);
            let health = ChainHealth {
                state: text(&vertex["status"]),
                records_per_second: if is_source { sent.filter(|_| sends) } else { taken },
                busy: busy.map(share),
                back_pressure: held_back.map(share),
                state_bytes: sizes["tasks"][&id]["state_size"].as_u64(),
                flink_url: Some(format!("{}/{id}/detail", self.job_page(job, state))),
            };
            Ok((id, health))
        };
        let chains: Vec<_> = items(&details["vertices"]).map(&chain).collect();
        stream::iter(chains).buffer_unordered(REQUESTS_AT_ONCE).try_collect().await
    }

    async fn metrics(&self, job: &str, vertex: &str) -> Result<Value, FlinkError> {
        let mut url = self.address.endpoint(&["jobs", job, "vertices", vertex, "subtasks", "metrics"])?;
        url.query_pairs_mut().append_pair("get", &METRICS.join(","));
        self.get_url(url).await
    }

    async fn exceptions(&self, path: &[&str]) -> Result<Vec<Incident>, FlinkError> {
        Ok(self
            .get::<Exceptions>(path)
            .await?
            .exception_history
            .entries
            .into_iter()
            .map(Into::into)
            .collect())
    }

    pub(super) async fn get_if_there(&self, path: &[&str]) -> Result<Value, FlinkError> {
        self.get(path).await.or_else(|error| if error.is_not_found() { Ok(Value::Null) } else { Err(error) })
    }
}

pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
