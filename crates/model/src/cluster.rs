//! Watched clusters, and how this server is set up.

use serde::{Deserialize, Serialize};

use crate::{Identity, Time};

/// A named Flink REST endpoint. The name is its identity; its URL may change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cluster {
    pub name: String,
    /// Without any user name or password.
    pub url: String,
    /// Flink's version, once it has answered.
    pub version: Option<String>,
    /// When it last answered.
    pub seen: Option<Time>,
    /// Why the latest poll failed.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ClusterAddress {
    /// The REST endpoint, such as `http://flink.example:8081`.
    pub url: String,
}

/// What every page needs to explain itself, an empty one above all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Overview {
    /// The data is a recording that `logvane demo` replays.
    pub recording: bool,
    pub caller: Identity,
    pub store: StoreKind,
    /// The Kafka topics that are read; none without Kafka.
    pub topics: Vec<String>,
    /// Why Kafka's records are not being stored right now.
    pub ingest_problem: Option<String>,
    pub clusters: Vec<Cluster>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum StoreKind {
    #[default]
    Embedded,
    Hbase,
}
