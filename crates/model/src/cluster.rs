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

/// It can hold secrets, so it has no `Debug` and is never sent back.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ClusterAddress {
    /// The REST endpoint, such as `http://flink.example:8081`. It can have a user and a password.
    pub url: String,
    /// Sent as `Authorization: Bearer`.
    #[serde(default)]
    pub token: Option<String>,
    /// The certificates of a private authority, in PEM, to trust beside the system's.
    #[serde(default)]
    pub ca: Option<String>,
}

impl ClusterAddress {
    pub fn at(url: impl Into<String>) -> Self {
        Self { url: url.into(), token: None, ca: None }
    }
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
    /// How many of Kafka's records wait to be stored, once the oldest has waited over a minute.
    pub ingest_behind: Option<u64>,
    /// Records that Kafka deleted before they were read, as noticed in the last week.
    pub missed_records: u64,
    /// Why the store cannot be read right now.
    pub store_problem: Option<String>,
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
