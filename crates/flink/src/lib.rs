//! Flink's REST API, and its job plans as graphs.
//!
//! A [`Client`] reads one cluster. Its [`Plan`] becomes a graph, and [`lay_out`] gives any graph its
//! coordinates. The crate knows no store and depends only on `logvane-model`.

mod client;
mod layout;
mod plan;

pub use client::{
    Checkpoints, Client, FailedApplication, FlinkError, Incident, JobConfiguration, JobSummary, PlanReply,
    Restore, install_tls,
};
pub use layout::{fold_chains, lay_out};
pub use plan::{Input, Operator, Plan, Vertex, operators_in_name};
