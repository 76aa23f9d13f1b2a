//! Pipelines, their instances, and what a platform registers about one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Graph, LevelCounts, ReportedError, ReportedOutcome, Time};

/// One deployment of a pipeline on one cluster.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Instance {
    /// The run id if there is one, else the Flink job id. A later deployment of one job id adds its start time.
    pub id: String,
    /// Missing for an instance that only ever appeared in logs that do not name it.
    pub pipeline: Option<String>,
    pub cluster: Option<String>,
    pub run: Option<String>,
    /// Its Flink job ids: none, one or several.
    pub jobs: Vec<String>,
    /// What Flink last said; missing if no watched cluster has shown the job, and its log has no end.
    pub state: Option<JobState>,
    /// The state is not final and Flink no longer confirms it: the cluster is unreachable, or has
    /// forgotten the job.
    pub stale: bool,
    /// The state is stale because Flink no longer has the job, or has a later deployment under its id.
    #[serde(default)]
    pub gone: bool,
    /// When Flink last confirmed a stale state, if known.
    pub seen: Option<Time>,
    /// When its job started, else when it first logged or was registered.
    pub started: Option<Time>,
    pub ended: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "UPPERCASE")]
pub enum JobState {
    Initializing,
    Created,
    Running,
    Failing,
    Failed,
    Cancelling,
    Canceled,
    Finished,
    Restarting,
    Suspended,
    Reconciling,
    /// A state that a later Flink added.
    #[serde(other)]
    Unknown,
}

impl JobState {
    /// The job will never run again.
    pub const fn is_final(self) -> bool {
        matches!(self, Self::Failed | Self::Canceled | Self::Finished)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Initializing => "INITIALIZING",
            Self::Created => "CREATED",
            Self::Running => "RUNNING",
            Self::Failing => "FAILING",
            Self::Failed => "FAILED",
            Self::Cancelling => "CANCELLING",
            Self::Canceled => "CANCELED",
            Self::Finished => "FINISHED",
            Self::Restarting => "RESTARTING",
            Self::Suspended => "SUSPENDED",
            Self::Reconciling => "RECONCILING",
            Self::Unknown => "UNKNOWN",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
#[serde(default)]
pub struct PipelineFilter {
    /// Keeps instances that have each of these words, in any case, in their pipeline, cluster, run id or job id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub find: Option<String>,
    /// How many pipelines to return; 30 unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pipelines: Option<usize>,
    /// How many instances of each to return; 5 unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instances: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PipelineList {
    /// Those with a job that has not ended come first, by name; then the others, newest first.
    pub pipelines: Vec<Pipeline>,
    /// How many pipelines match in all.
    pub total: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pipeline {
    /// Missing for the one group of instances whose pipeline is not known.
    pub name: Option<String>,
    /// Those that have not ended come first; then newest first.
    pub instances: Vec<InstanceRow>,
    /// How many instances match in all.
    pub total: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InstanceRow {
    pub instance: Instance,
    pub counts: LevelCounts,
    /// How often its tasks were started again. Only of an instance that runs.
    #[serde(default)]
    pub restart_count: usize,
    /// The counts stopped at a limit of the Flume table, so there are more.
    pub at_least: bool,
}

/// All that the instance page draws before it has any counts or records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InstanceView {
    pub instance: Instance,
    pub graph: Graph,
    /// The pipeline's newest instances, this one included.
    pub siblings: Vec<Instance>,
    /// The processes that logged for it.
    pub processes: Vec<String>,
    /// The job's page in Flink's own UI.
    pub flink_url: Option<String>,
}

/// An instance's records by place, over all time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct InstanceCounts {
    pub total: LevelCounts,
    /// By the id of each node and chain that has records, node `0` included.
    /// A chain's counts include those of its nodes.
    pub places: BTreeMap<String, LevelCounts>,
    /// Records of the instance that are on no node or chain.
    pub unplaced: u64,
    /// Records that name no job, from threads named like this instance's chains, in its processes.
    /// They may be a twin's, so they are shown only with their process.
    pub unclaimed: u64,
    /// The counts stopped at a limit of the Flume table, so there are more.
    pub at_least: bool,
}

/// What a platform knows about one of its runs. Parts that are left out keep their value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Registration {
    pub pipeline: Option<String>,
    pub cluster: Option<String>,
    /// A Flink job id to add to the run.
    pub job: Option<String>,
    /// The platform's own graph. A node's id is the part of `where` after the run id.
    pub nodes: Option<Vec<RegisteredNode>>,
    /// Given together with `nodes`.
    pub edges: Vec<RegisteredEdge>,
    /// How far its deploy has come. An `error` implies `failed`.
    pub outcome: Option<ReportedOutcome>,
    /// Why the deploy failed. Flink names some causes only in its reply to the caller.
    pub error: Option<ReportedError>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RegisteredNode {
    pub id: String,
    /// The id, unless given.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RegisteredEdge {
    pub from: String,
    pub to: String,
}
