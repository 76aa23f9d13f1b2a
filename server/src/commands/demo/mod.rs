//! `logvane demo`: replays a recording of real Flink clusters into a temporary store.
//!
//! Its Kafka messages take the same way into the store as live ones, and its REST replies are polled
//! from a small server as a cluster's would be.

mod cluster;
mod jars;
mod recording;
mod replay;

use std::sync::Arc;

use anyhow::{Context, Result};
use logvane_service::{Caller, Duties, Service};
use logvane_store::Store;

use self::{recording::Recording, replay::Replay};
use crate::{cli::ListenOptions, http::Listener};

pub async fn run(listening: ListenOptions) -> Result<()> {
    let listener = Listener::bind(&listening).await?;
    let folder = tempfile::Builder::new()
        .prefix("logvane-demo-")
        .tempdir()
        .context("cannot make a temporary folder")?;
    let store = Arc::new(Store::embedded(folder.path())?);

    let Recording { messages, replies } = Recording::built_in()?;
    let replay = Replay::ending_now(messages);
    let clusters = cluster::serve(replies, replay.shift()).await?;
    let service =
        Service::start(store.clone(), Duties { clusters, recording: true, ..Duties::default() }).await?;
    // One run is shown with the graph that its platform registers, and its twin with Flink's.
    let graph = serde_json::from_str(include_str!("../../../../end2end/jobs/risk-scoring.graph.json"))?;
    service.register(&Caller::LOCAL, "risk-west-1", graph).await?;
    let playing = replay.start(store, service.clone()).await?;

    listener.greet(&service, ", replaying a recording. Ctrl-C stops it.").await?;
    listener.serve(service).await?;
    playing.stop().await
}
