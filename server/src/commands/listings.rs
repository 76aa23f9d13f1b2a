//! `logvane instances`, `nodes` and `sources`.

use anyhow::Result;
use logvane_model::{BUILD_NODE, LevelCounts, PipelineFilter};
use logvane_operations as operations;
use serde::Serialize;

use super::{table::print, words::local_time};
use crate::{
    cli::{Instances, ListOptions, Nodes},
    client::{Client, IfNoStore},
};

#[derive(Serialize)]
struct NodeRow {
    id: String,
    kind: &'static str,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    chain: Option<String>,
    counts: LevelCounts,
}

pub async fn instances(Instances { find, listing }: Instances) -> Result<()> {
    let client = Client::connect(&listing.target, IfNoStore::Refuse).await?;
    let all = Some(u32::MAX as usize);
    let list =
        client.call(operations::pipelines(PipelineFilter { find, pipelines: all, instances: all })).await?;
    let rows: Vec<_> = list.pipelines.into_iter().flat_map(|pipeline| pipeline.instances).collect();
    let header = ["INSTANCE", "PIPELINE", "CLUSTER", "STATE", "STARTED", "RECORDS", "ERRORS"];
    print(&rows, listing.json, header, |row| {
        let instance = &row.instance;
        let state =
            instance.state.map(|state| format!("{}{}", state.name(), if instance.stale { "?" } else { "" }));
        let count = |count: u64| Some(format!("{count}{}", if row.at_least { "+" } else { "" }));
        [
            Some(instance.id.clone()),
            instance.pipeline.clone(),
            instance.cluster.clone(),
            state,
            instance.started.map(local_time),
            count(row.counts.total()),
            count(row.counts.errors()),
        ]
    })
}

pub async fn nodes(Nodes { instance, listing }: Nodes) -> Result<()> {
    let client = Client::connect(&listing.target, IfNoStore::Refuse).await?;
    let graph = client.call(operations::instance(instance.clone())).await?.graph;
    let counts = client.call(operations::instance_counts(instance)).await?;
    let row = |id: &str, kind, name: &str, chain: Option<&String>| {
        let counts = counts.places.get(id).copied().unwrap_or_default();
        NodeRow { id: id.into(), kind, name: name.into(), chain: chain.cloned(), counts }
    };
    let nodes_in = |chain| {
        let nodes = graph.nodes.iter().filter(move |node| node.chain.as_ref() == chain);
        nodes.map(move |node| row(&node.id, "node", &node.name, chain))
    };
    let mut rows = Vec::new();
    if counts.places.contains_key(BUILD_NODE) {
        rows.push(row(BUILD_NODE, "node", "job construction", None));
    }
    for chain in &graph.chains {
        rows.push(row(&chain.id, "chain", &chain.name, None));
        rows.extend(nodes_in(Some(&chain.id)));
    }
    rows.extend(nodes_in(None));
    print(&rows, listing.json, ["ID", "KIND", "RECORDS", "WARNINGS", "ERRORS", "NAME"], |row| {
        let count = |count: u64| (row.counts.total() > 0).then(|| count.to_string());
        let indent = if row.chain.is_some() { "  " } else { "" };
        let name = Some(format!("{indent}{}", row.name));
        [
            Some(row.id.clone()),
            Some(row.kind.into()),
            count(row.counts.total()),
            count(row.counts.warn),
            count(row.counts.errors()),
            name,
        ]
    })
}

pub async fn sources(listing: ListOptions) -> Result<()> {
    let client = Client::connect(&listing.target, IfNoStore::Refuse).await?;
    let sources = client.call(operations::sources()).await?;
    print(&sources, listing.json, ["SOURCE", "FIRST READ", "NAME"], |source| {
        [source.id.to_string(), local_time(source.first_seen), source.name.clone()].map(Some)
    })
}
