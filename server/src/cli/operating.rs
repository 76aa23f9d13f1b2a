//! The options of the commands that operate a deployment rather than read its logs.

use std::ffi::OsString;

use clap::{
    Args, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use logvane_model::{Platform, Role, Route};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use super::{FlinkClusters, StoreOrServer};

#[derive(Args)]
pub struct Debug {
    #[command(subcommand)]
    pub action: DebugAction,

    #[command(flatten)]
    pub target: StoreOrServer,
}

#[derive(Subcommand)]
pub enum DebugAction {
    /// Switch it on; it ends by itself
    On {
        /// A run id or a Flink job id
        #[arg(long, value_name = "ID")]
        instance: String,
        /// A node's id, an operator's name or a chain's name [default: the whole instance]
        #[arg(long, value_name = "ID_OR_NAME")]
        node: Option<String>,
        /// How much to let through
        #[arg(long, value_parser = ["debug", "trace"], ignore_case = true, default_value = "debug")]
        level: String,
        /// How long it stays on, a day at most [default: 10m]
        #[arg(long = "for", value_name = "TIME")]
        duration: Option<String>,
        /// Only this subtask, counted from 0
        #[arg(long, value_name = "N")]
        subtask: Option<u32>,
        /// Only loggers whose name starts with this
        #[arg(long, value_name = "PREFIX")]
        logger: Option<String>,
        /// Also Flink's own loggers
        #[arg(long)]
        flink_loggers: bool,
        /// The most extra lines a second in each process [default: 1000]
        #[arg(long, value_name = "N")]
        rate: Option<u32>,
    },
    /// Switch it off
    Off {
        /// A run id or a Flink job id
        #[arg(long, value_name = "ID")]
        instance: String,
        /// A node's id, an operator's name or a chain's name [default: every switch of the instance]
        #[arg(long, value_name = "ID_OR_NAME")]
        node: Option<String>,
    },
    /// List the switches that are on
    List {
        /// Only this instance's
        #[arg(long, value_name = "ID")]
        instance: Option<String>,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct Token {
    #[command(subcommand)]
    pub action: TokenAction,

    #[command(flatten)]
    pub target: StoreOrServer,
}

#[derive(Subcommand)]
pub enum TokenAction {
    /// Make a token and print it, once
    Create {
        /// Whom or what it is for; changes are recorded under it
        name: String,
        /// Viewers read; agents send logs and read switches; operators do everything
        #[arg(long, value_parser = one_of::<Role>(&["viewer", "agent", "operator"]), default_value = "viewer")]
        role: Role,
    },
    /// List the tokens
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// End a token and its sessions
    Revoke { name: String },
}

#[derive(Args)]
pub struct Doctor {
    /// Print what to add to Flink for this way of sending logs, and check nothing
    #[arg(long, value_name = "ROUTE", value_parser = one_of::<Route>(&["direct", "kafka", "kafka-no-jar", "keyed"]))]
    pub settings: Option<Route>,

    /// Where that Flink runs
    #[arg(long, value_parser = one_of::<Platform>(&["standalone", "yarn", "kubernetes"]), default_value = "standalone")]
    pub platform: Platform,

    /// That cluster's name in Logvane
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,

    #[command(flatten)]
    pub flink: FlinkClusters,

    #[command(flatten)]
    pub target: StoreOrServer,
}

#[derive(Args)]
pub struct Deploy {
    /// The id under which it is listed [default: a new one]
    #[arg(long, value_name = "ID")]
    pub run: Option<String>,

    /// The pipeline's name [default: the job's]
    #[arg(long, value_name = "NAME")]
    pub pipeline: Option<String>,

    /// The cluster's name in Logvane
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,

    /// What to run, such as `flink run -d job.jar`
    #[arg(required = true, last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,

    #[command(flatten)]
    pub target: StoreOrServer,
}

/// Reads one of the names that the API gives to an enum's values.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names)
        .try_map(|name| T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(name)))
}
