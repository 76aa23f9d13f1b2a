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
    #[serde(default)]
    pub store_warnings: StoreWarnings,
    pub clusters: Vec<Cluster>,
}

/// What someone should see to, though the store answers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StoreWarnings {
    /// What `logvane repair` should mend.
    pub damage: Option<String>,
    pub held_back: Option<HeldBack>,
    /// At the present pace the disk is full within this many days. It is said from seven down.
    pub disk_full_in_days: Option<u32>,
    /// Today's records alone fill `--max-disk`, so new ones are refused.
    pub at_max_disk: bool,
}

impl StoreWarnings {
    pub const AT_MAX_DISK: &str =
        "today's logs alone fill --max-disk, so nothing new is stored; raise it, or forget an instance";

    pub fn disk_will_fill(days: u32) -> String {
        let within = if days <= 1 { "a day".into() } else { format!("{days} days") };
        format!("at this pace the disk will be full within {within}; free some space, or set --max-disk")
    }
}

/// Days that retention would drop if it believed the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[error(
    "retention holds back old logs: the clock says {clock}, where {expected} was expected. Set the clock \
     right before {until}, when they will be dropped; to drop them now, start once with --trust-clock"
)]
pub struct HeldBack {
    pub days: u32,
    pub clock: Time,
    /// When the store was last tended, and as long as servers have run since.
    pub expected: Time,
    /// When a server that keeps running will believe the clock.
    pub until: Time,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum StoreKind {
    #[default]
    Embedded,
    Hbase,
}
