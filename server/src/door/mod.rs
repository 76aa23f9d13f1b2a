//! How a command reaches the service: in its own process, or through a server's API.

mod opening;
mod operating;
mod remote;

use anyhow::Result as AnyResult;
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use logvane_model::{
    Comparison, Count, ErrorKind, Forgotten, InstanceCounts, InstanceView, LogFilter, LogPage, PageRequest,
    PatternList, PipelineFilter, PipelineList, Result, SourceId, SourceInfo, Stored, TailMessage,
    TailRequest,
};
use logvane_service::{Caller, Service};
use logvane_store::{Batch, Contents, Destination, FileCheckpoint, LeftOut, Store};
use reqwest::Method;
use std::sync::Arc;
use tokio::runtime::Handle;

pub use opening::{Announcement, Missing, Opened, open};

use self::remote::Remote;
use crate::cli::StoreOrServer;

pub enum Door {
    Local(Service, Arc<Store>),
    Remote(Remote),
}

/// A collector tries again after this, where a server takes a request and never answers.
const INGEST_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(120);

const ME: &Caller = &Caller::LOCAL;

impl Door {
    pub async fn to(target: &StoreOrServer, missing: Missing) -> AnyResult<Self> {
        Ok(match &target.server {
            Some(url) => Self::remote(url, target.token.clone())?,
            None => match open(&target.store, missing).await? {
                Opened::Here(store) => Self::Local(Service::new(store.clone()), store),
                Opened::Served { url, token } => Self::Remote(Remote::new(&url, Some(token))?),
            },
        })
    }

    pub fn remote(url: &str, token: Option<String>) -> Result<Self> {
        Remote::new(url, token).map(Self::Remote)
    }

    /// The dashboard's address, if a server is running.
    pub fn url(&self) -> Option<&str> {
        match self {
            Self::Local(..) => None,
            Self::Remote(remote) => Some(remote.url()),
        }
    }

    /// Whether it keeps every other process from the store while it is open.
    pub fn locks_store(&self) -> bool {
        matches!(self, Self::Local(_, store) if !store.is_shared())
    }

    pub async fn logs(&self, filter: &LogFilter, page: PageRequest) -> Result<LogPage> {
        match self {
            Self::Local(service, _) => service.logs(ME, filter.clone(), page).await,
            Self::Remote(remote) => {
                remote.send(remote.request(Method::GET, &["logs"]).query(filter).query(&page)).await
            }
        }
    }

    pub async fn count(&self, filter: &LogFilter) -> Result<Count> {
        match self {
            Self::Local(service, _) => service.count(ME, filter.clone()).await,
            Self::Remote(remote) => remote.get(&["count"], filter).await,
        }
    }

    pub async fn patterns(&self, filter: &LogFilter) -> Result<PatternList> {
        match self {
            Self::Local(service, _) => service.patterns(ME, filter.clone()).await,
            Self::Remote(remote) => remote.get(&["patterns"], filter).await,
        }
    }

    pub async fn compare(&self, instance: &str, other: &str) -> Result<Comparison> {
        match self {
            Self::Local(service, _) => service.compare(ME, instance, other).await,
            Self::Remote(remote) => {
                remote.get(&["compare"], &[("instance", instance), ("with", other)]).await
            }
        }
    }

    pub async fn tail(&self, request: TailRequest) -> Result<BoxStream<'static, Result<TailMessage>>> {
        match self {
            Self::Local(service, _) => {
                let tail = service.tail(ME, request).await?;
                Ok(stream::unfold(tail, async |mut tail| Some((tail.next().await, tail))).boxed())
            }
            Self::Remote(remote) => remote.tail(&request).await,
        }
    }

    pub async fn pipelines(&self, filter: PipelineFilter) -> Result<PipelineList> {
        match self {
            Self::Local(service, _) => service.pipelines(ME, filter).await,
            Self::Remote(remote) => remote.get(&["pipelines"], &filter).await,
        }
    }

    pub async fn instance(&self, id: &str) -> Result<InstanceView> {
        match self {
            Self::Local(service, _) => service.instance(ME, id).await,
            Self::Remote(remote) => remote.get(&["instances", id], &()).await,
        }
    }

    pub async fn instance_counts(&self, id: &str) -> Result<InstanceCounts> {
        match self {
            Self::Local(service, _) => service.instance_counts(ME, id).await,
            Self::Remote(remote) => remote.get(&["instances", id, "counts"], &()).await,
        }
    }

    pub async fn sources(&self) -> Result<Vec<SourceInfo>> {
        match self {
            Self::Local(service, _) => service.sources(ME).await,
            Self::Remote(remote) => remote.get(&["sources"], &()).await,
        }
    }

    pub async fn forget_instance(&self, id: &str, dry_run: bool) -> Result<Forgotten> {
        match self {
            Self::Local(service, _) => service.forget_instance(ME, id, dry_run).await,
            Self::Remote(remote) => remote.forget(&["instances", id], dry_run).await,
        }
    }

    pub async fn forget_source(&self, source: SourceId, dry_run: bool) -> Result<Forgotten> {
        match self {
            Self::Local(service, _) => service.forget_source(ME, source, dry_run).await,
            Self::Remote(remote) => remote.forget(&["sources", &source.to_string()], dry_run).await,
        }
    }
}

/// For an import or a collector, which run on threads that may block.
impl Destination for Door {
    fn store(&self, batch: Batch) -> logvane_store::Result<LeftOut> {
        match self {
            Self::Local(_, store) => store.store(batch),
            Self::Remote(remote) => {
                let request = remote
                    .request(Method::POST, &["ingest"])
                    .header("content-type", Batch::MEDIA_TYPE)
                    .timeout(INGEST_TIMEOUT);
                let Stored { expired, repeated, known, .. } =
                    Handle::current().block_on(remote.send(request.body(batch.to_bytes())))?;
                Ok(LeftOut { expired, repeated, known })
            }
        }
    }

    fn checkpoints(&self, fingerprint: u64) -> logvane_store::Result<Vec<FileCheckpoint>> {
        match self {
            Self::Local(_, store) => store.checkpoints(fingerprint),
            Self::Remote(remote) => {
                let request = remote.request(Method::GET, &["ingest", "files", &fingerprint.to_string()]);
                Ok(Handle::current().block_on(remote.send(request.timeout(INGEST_TIMEOUT)))?)
            }
        }
    }

    fn forget(&self, source: SourceId) -> logvane_store::Result<()> {
        Handle::current().block_on(self.forget_source(source, false))?;
        Ok(())
    }

    fn holds(&self, contents: &Contents) -> logvane_store::Result<bool> {
        match self {
            Self::Local(_, store) => store.holds(contents),
            Self::Remote(remote) => {
                let request = remote.request(Method::POST, &["ingest", "held"]).json(contents);
                match Handle::current().block_on(remote.send(request.timeout(INGEST_TIMEOUT))) {
                    // A server that cannot be asked gets what it got before: each file once.
                    Err(error) if error.kind == ErrorKind::NotFound => Ok(contents.beginning.is_none()),
                    held => Ok(held?),
                }
            }
        }
    }
}
