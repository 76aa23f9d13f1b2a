//! The REST client of one cluster.

mod address;
mod checkpoints;
mod error;
mod replies;
mod runtime;

use std::{collections::BTreeMap, fmt, io, time::Duration};

use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use logvane_model::{ClusterAddress, FlinkFile, FlinkProcess, JobState};
use reqwest::{
    Certificate, RequestBuilder, Response,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue},
};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use self::address::Address;
pub use self::{
    checkpoints::{Checkpoints, Restore},
    error::FlinkError,
    replies::{JobConfiguration, JobSummary, PlanReply},
    runtime::{FailedApplication, Incident},
};
use crate::Plan;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(6);
/// The JobManager is silent while it copies a TaskManager's whole file.
const FILE_IDLE_TIMEOUT: Duration = Duration::from_secs(60);
/// The plan of a large SQL job takes a few megabytes.
const REPLY_BYTES: usize = 32 << 20;

/// Clones share their connections.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    address: Address,
    request_timeout: Duration,
    file_idle_timeout: Duration,
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.url()).finish()
    }
}

impl Client {
    /// Takes `host:port`, or any URL of Flink's UI. It sends no request.
    pub fn new(url: &str) -> Result<Self, FlinkError> {
        Self::of(&ClusterAddress::at(url))
    }

    pub fn of(ClusterAddress { url, token, ca }: &ClusterAddress) -> Result<Self, FlinkError> {
        let address = Address::new(url)?;
        let mut headers = HeaderMap::new();
        if let Some(token) = token {
            let mut bearer =
                HeaderValue::try_from(format!("Bearer {}", token.trim())).or(Err(FlinkError::BadToken))?;
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let read = |pem: &String| {
            Certificate::from_pem_bundle(pem.as_bytes()).ok().filter(|found| !found.is_empty())
        };
        let authorities = ca.as_ref().map_or(Some(Vec::new()), read).ok_or(FlinkError::BadAuthority)?;
        install_tls();
        let builder = || {
            let builder = reqwest::Client::builder()
                .connect_timeout(CONNECT_TIMEOUT)
                .referer(false)
                .default_headers(headers.clone());
            if address.is_loopback() { builder.no_proxy() } else { builder }
        };
        // A bare container has no root certificates, and plain HTTP needs none.
        let http = builder().tls_certs_merge(authorities.clone()).build();
        let http = http.or_else(|_| builder().tls_certs_only(authorities).build());
        let http = http.map_err(|error| FlinkError::from_transport(&address.shown, error))?;
        Ok(Self { http, address, request_timeout: REQUEST_TIMEOUT, file_idle_timeout: FILE_IDLE_TIMEOUT })
    }

    /// Sets how long a request may take, and how long a file's transfer may be silent.
    pub fn with_timeouts(self, request_timeout: Duration, file_idle_timeout: Duration) -> Self {
        Self { request_timeout, file_idle_timeout, ..self }
    }

    /// The base URL, safe to show: it has no user, password or query.
    pub fn url(&self) -> &str {
        &self.address.shown
    }

    pub async fn version(&self) -> Result<String, FlinkError> {
        Ok(self.get::<replies::Config>(&["config"]).await?.flink_version)
    }

    /// How far the JobManager's clock is ahead of UTC, which its log times do not say.
    pub async fn utc_offset_seconds(&self) -> Result<Option<i32>, FlinkError> {
        Ok(self.get::<replies::Config>(&["config"]).await?.timezone_offset.map(|millis| millis / 1000))
    }

    pub async fn jobs(&self) -> Result<Vec<JobSummary>, FlinkError> {
        let reply: replies::Jobs = self.get(&["jobs", "overview"]).await?;
        Ok(reply.jobs.into_iter().map(Into::into).collect())
    }

    /// It is empty while the job initialises, and if it failed before it had a graph.
    pub async fn plan(&self, job: &str) -> Result<Plan, FlinkError> {
        Ok(self.plan_reply(job).await?.plan)
    }

    pub async fn plan_reply(&self, job: &str) -> Result<PlanReply, FlinkError> {
        Ok(self.get::<replies::JobDetails>(&["jobs", job]).await?.into())
    }

    pub async fn job_configuration(&self, job: &str) -> Result<JobConfiguration, FlinkError> {
        Ok(self.get::<replies::JobConfig>(&["jobs", job, "config"]).await?.into())
    }

    /// What the JobManager was started with. Flink hides the values that it takes for secret.
    pub async fn cluster_configuration(&self) -> Result<BTreeMap<String, String>, FlinkError> {
        let reply: Vec<replies::Setting> = self.get(&["jobmanager", "config"]).await?;
        Ok(reply.into_iter().map(|setting| (setting.key, setting.value.unwrap_or_default())).collect())
    }

    pub async fn task_managers(&self) -> Result<Vec<String>, FlinkError> {
        let reply: replies::TaskManagers = self.get(&["taskmanagers"]).await?;
        Ok(reply.taskmanagers.into_iter().map(|task_manager| task_manager.id).collect())
    }

    /// Newest first. `process` is [`FlinkProcess::JOB_MANAGER`] or a TaskManager's id.
    pub async fn log_files(&self, process: &str) -> Result<Vec<FlinkFile>, FlinkError> {
        let reply: replies::LogFiles = self.get(&under(&[], process, &["logs"])).await?;
        let mut files: Vec<FlinkFile> = reply.logs.into_iter().map(Into::into).collect();
        files.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.name.cmp(&b.name)));
        Ok(files)
    }

    /// The whole file, since Flink ignores `Range`. A transfer that stalls or breaks ends in an error.
    pub async fn log_file(
        &self,
        process: &str,
        name: &str,
    ) -> Result<impl Stream<Item = io::Result<Bytes>> + Send + Unpin + use<>, FlinkError> {
        let (url, idle) = (self.url().to_owned(), self.file_idle_timeout);
        let request = self.http.get(self.address.endpoint(&under(&[], process, &["logs", name]))?);
        let sent = timeout(idle, self.send(request)).await;
        let response = sent.map_err(|_| FlinkError::TimedOut { url: url.clone() })??;
        if response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"))
        {
            return Err(FlinkError::WebPage { url });
        }
        let chunks = stream::try_unfold((response, url), move |(mut response, url)| async move {
            match timeout(idle, response.chunk()).await {
                Ok(Ok(chunk)) => Ok(chunk.map(|chunk| (chunk, (response, url)))),
                Ok(Err(error)) => Err(io::Error::other(FlinkError::from_transport(&url, error))),
                Err(_) => Err(io::Error::new(io::ErrorKind::TimedOut, FlinkError::TimedOut { url })),
            }
        });
        Ok(chunks.boxed())
    }

    /// The process's log page. Given a job, the cluster is asked, as a History Server has its own links.
    pub async fn log_page(&self, process: &str, job: Option<&str>) -> String {
        if let Some(job) = job
            && let Ok(replies::LogUrl { url }) = self.get(&under(&["jobs", job], process, &["log-url"])).await
            // A link to its own UI has the JobManager's address, which is out of reach behind a proxy.
            && !url.contains("/#/")
            && let Some(link) = self.address.link(&url)
        {
            return link;
        }
        match process {
            FlinkProcess::JOB_MANAGER => self.address.page(&["job-manager", "logs"]),
            id => self.address.page(&["task-manager", id, "logs"]),
        }
    }

    /// The job's page in Flink's own UI.
    pub fn job_page(&self, job: &str, state: JobState) -> String {
        self.address.page(&["job", if state.is_final() { "completed" } else { "running" }, job, "overview"])
    }

    async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, FlinkError> {
        self.get_url(self.address.endpoint(path)?).await
    }

    async fn get_url<T: DeserializeOwned>(&self, url: reqwest::Url) -> Result<T, FlinkError> {
        let request = self.http.get(url).timeout(self.request_timeout);
        let body = self.body(self.send(request).await?).await?;
        serde_json::from_slice(&body).map_err(|problem| match self.url().into() {
            url if error::is_web_page(&body) => FlinkError::WebPage { url },
            url => FlinkError::Unreadable { url, problem: problem.to_string() },
        })
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, FlinkError> {
        let response = request.send().await.map_err(|error| FlinkError::from_transport(self.url(), error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        Err(FlinkError::from_reply(self.url(), status, &self.body(response).await.unwrap_or_default()))
    }

    async fn body(&self, mut response: Response) -> Result<Vec<u8>, FlinkError> {
        let mut body = Vec::new();
        while let Some(chunk) =
            response.chunk().await.map_err(|e| FlinkError::from_transport(self.url(), e))?
        {
            if body.len() + chunk.len() > REPLY_BYTES {
                let problem = format!("it is larger than {} MiB", REPLY_BYTES >> 20);
                return Err(FlinkError::Unreadable { url: self.url().into(), problem });
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }
}

/// A path with a process in its middle.
fn under<'a>(before: &[&'a str], process: &'a str, after: &[&'a str]) -> Vec<&'a str> {
    match process {
        FlinkProcess::JOB_MANAGER => [before, &["jobmanager"], after].concat(),
        id => [before, &["taskmanagers", id], after].concat(),
    }
}

/// Must come before any HTTP client is made in this process.
pub fn install_tls() {
    // It fails only where a provider is installed already.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs only a C compiler")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
