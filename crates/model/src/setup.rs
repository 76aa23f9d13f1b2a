//! How well each cluster is connected, and the settings that would connect it better.

use serde::{Deserialize, Serialize};

use crate::{Cluster, Time};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ClusterCheck {
    pub name: String,
    /// Missing for a cluster that only a jar has named.
    pub rest: Option<Cluster>,
    pub task_managers: Option<usize>,
    /// The time of the newest line of its running jobs.
    pub last_line: Option<Time>,
    /// How long that line took to be stored.
    pub delay_ms: Option<i64>,
    /// The layouts of those jobs' lines.
    pub layouts: Vec<String>,
    /// Its processes that have the jar.
    pub jars: Vec<JarCheck>,
    pub next: NextStep,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JarCheck {
    pub process: String,
    pub role: String,
    pub version: String,
    /// Why it fell back from operators to chains.
    pub problem: Option<String>,
    /// Lines that it could not deliver.
    pub dropped: u64,
}

/// The one thing that would give a cluster's users the most.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum NextStep {
    #[error("check the cluster's URL, and that Flink is running")]
    ReachRest,
    #[error("watch this cluster's REST API under the name that its jar gives it, with --flink NAME=URL")]
    Watch,
    #[error("its jar calls it `{jar_name}`; make logvane.cluster and the name in --flink the same")]
    MatchName { jar_name: String },
    #[error("run a job; its lines show whether logs arrive")]
    RunJob,
    #[error("no lines arrive; add the jar and the log4j settings (`logvane doctor --settings direct`)")]
    SendLogs,
    #[error(
        "the jar is there but no lines arrive; append the log4j settings, and check the topic if they use Kafka"
    )]
    AddAppender,
    #[error("line times are hours from their arrival; give the cluster's zone with --timezone")]
    SetTimezone,
    #[error(
        "add the jar for exact operators, construction logs and the debug switch (`logvane doctor --settings kafka`)"
    )]
    AddJar,
    #[error("add the jar for the debug switch (`logvane doctor --settings keyed`)")]
    AddJarForSwitch,
    #[error("only {with_jar} of {all} TaskManagers have the jar; add it to the others and restart them")]
    JarEverywhere { with_jar: usize, all: usize },
    #[error("the jar cannot tell operators apart on this Flink; upgrade the jar")]
    UpgradeJar,
    #[error("{dropped} lines were dropped on the way; they are in Flink's own files, which Logvane can pull")]
    LookIntoDrops { dropped: u64 },
    #[default]
    #[error("nothing; all is set up")]
    Nothing,
}

impl NextStep {
    /// Something is broken, rather than just left unused.
    pub const fn is_fault(&self) -> bool {
        !matches!(self, Self::Nothing | Self::RunJob | Self::SendLogs | Self::AddJar | Self::AddJarForSwitch)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    #[default]
    Standalone,
    Yarn,
    Kubernetes,
}

/// How a cluster's lines reach Logvane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// The jar posts them.
    #[default]
    Direct,
    /// The jar sends them to Kafka.
    Kafka,
    /// log4j sends the job-id layout to Kafka.
    KafkaNoJar,
    /// They reach Kafka in the keyed layout already; the jar adds the switch.
    Keyed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
#[serde(default)]
pub struct RecipeRequest {
    #[cfg_attr(feature = "openapi", param(inline, required = false))]
    pub platform: Platform,
    #[cfg_attr(feature = "openapi", param(inline, required = false))]
    pub route: Route,
    /// The cluster's name in Logvane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// Logvane's address, as Flink's machines reach it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// What to add to a Flink distribution before its cluster is restarted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Recipe {
    /// The jars to put in `lib/`.
    pub jars: Vec<String>,
    pub files: Vec<RecipeFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RecipeFile {
    /// Within the distribution.
    pub path: String,
    /// What to append to it.
    pub text: String,
}
