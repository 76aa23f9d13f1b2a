//! How a command reaches the service: in its own process, or through a server's API.

mod opening;
mod remote;
mod sending;

use std::sync::Arc;

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use logvane_model::{Result, TailMessage, TailRequest};
use logvane_operations::api::ApiOperation;
use logvane_service::{Caller, Service};
use logvane_store::Store;

pub use opening::{AddressFile, IfNoStore, Opened, open};

use self::remote::Remote;
use crate::cli::StoreOrServer;

pub enum Client {
    Local(Service, Arc<Store>),
    Remote(Remote),
}

impl Client {
    pub async fn connect(target: &StoreOrServer, if_no_store: IfNoStore) -> anyhow::Result<Self> {
        Ok(match &target.server {
            Some(url) => Self::remote(url, target.token.clone())?,
            None => match open(&target.store, if_no_store).await? {
                Opened::Here(store) => Self::Local(Service::new(store.clone()), store),
                Opened::Served { url, token } => Self::remote(&url, Some(token))?,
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

    pub async fn call<O: ApiOperation>(&self, request: O) -> Result<O::Reply> {
        match self {
            Self::Local(service, _) => request.answer(service, &Caller::LOCAL).await,
            Self::Remote(remote) => remote.call(request).await,
        }
    }

    pub async fn tail(&self, request: TailRequest) -> Result<BoxStream<'static, Result<TailMessage>>> {
        match self {
            Self::Local(service, _) => {
                let tail = service.tail(&Caller::LOCAL, request).await?;
                Ok(stream::unfold(tail, async |mut tail| Some((tail.next().await, tail))).boxed())
            }
            Self::Remote(remote) => remote.tail(&request).await,
        }
    }
}
