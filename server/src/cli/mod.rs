//! The command line. An option's value comes from a flag, else a `LOGVANE_*` variable, else the
//! configuration file.

mod collect;
mod config_file;
mod flink;
mod kafka;
mod operating;
mod searching;
mod shared;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

pub use collect::Collect;
pub use flink::FlinkClusters;
pub use kafka::KafkaOptions;
pub use operating::{Debug, DebugAction, Deploy, Doctor, Token, TokenAction};
pub use searching::{Compare, Logs, Patterns, SearchOptions};
pub use shared::{AccessOptions, ListenOptions, ReadingOptions, StoreChoice, StoreOrServer};

/// A log debugger for Apache Flink: click a node of the pipeline, read its logs.
#[derive(Parser)]
#[command(
    name = "logvane",
    version,
    after_help = "Start with `logvane demo`, or `logvane serve --flink URL`."
)]
pub struct Cli {
    /// A TOML file of options, named as the flags are
    #[arg(long, global = true, value_name = "FILE", env = "LOGVANE_CONFIG")]
    config: Option<PathBuf>,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show the dashboard on a recording of a real Flink setup
    Demo(ListenOptions),
    /// Run the dashboard and the API, read Kafka and watch Flink
    Serve(Box<Serve>),
    /// Read log files into the store; a second run adds only what is new
    Import(Import),
    /// Follow Docker, Kubernetes and plain log files, and send their events on
    Collect(Collect),
    /// Search the logs, or follow them
    Logs(Logs),
    /// Group the logs by their wording
    Patterns(Patterns),
    /// Show what is new, gone or much more frequent in one instance than in another
    Compare(Compare),
    /// Switch a node's debug output on or off while it runs
    Debug(Debug),
    /// Run a deploy command, and show the cause if it fails
    Deploy(Deploy),
    /// Check how each cluster is connected, and print settings for Flink
    Doctor(Doctor),
    /// Make, list and revoke tokens
    Token(Token),
    /// List the instances of every pipeline
    Instances(Instances),
    /// List the chains and nodes of an instance
    Nodes(Nodes),
    /// List the files and Kafka partitions that were read
    Sources(ListOptions),
    /// Remove an instance or a source for good
    Forget(Forget),
    /// Check a store, and mend it if it is damaged
    Repair(Repair),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub listening: ListenOptions,

    #[command(flatten)]
    pub flink: FlinkClusters,

    /// Follow these local files, folders or globs, as `logvane collect` does; can be repeated
    #[arg(long, value_name = "PATH", env = "LOGVANE_COLLECT", value_delimiter = ',')]
    pub collect: Vec<PathBuf>,

    /// Drop logs older than this, such as 30d [default: keep everything]
    #[arg(long, value_name = "AGE", env = "LOGVANE_RETENTION", help_heading = "Store")]
    pub retention: Option<String>,

    /// Drop the oldest days while the embedded store is larger than this, such as 50GB
    #[arg(long, value_name = "SIZE", env = "LOGVANE_MAX_DISK", help_heading = "Store")]
    pub max_disk: Option<String>,

    /// Believe the clock, though it is far ahead of when the store was last in use
    #[arg(long, help_heading = "Store")]
    pub trust_clock: bool,

    #[command(flatten)]
    pub kafka: KafkaOptions,

    /// Also write this topic's messages to --flume-table, exactly as Flume did
    #[arg(long, value_name = "TOPIC", env = "LOGVANE_KEEP_FLUME_TABLE", help_heading = "Kafka")]
    pub keep_flume_table: Option<String>,

    #[command(flatten)]
    pub reading: ReadingOptions,

    #[command(flatten)]
    pub store: StoreChoice,
}

#[derive(Args)]
pub struct Import {
    /// Files, folders, .gz files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub reading: ReadingOptions,

    #[command(flatten)]
    pub target: StoreOrServer,
}

#[derive(Args)]
pub struct ListOptions {
    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub target: StoreOrServer,
}

#[derive(Args)]
pub struct Instances {
    /// Only those whose pipeline, cluster or id holds this text
    pub find: Option<String>,

    #[command(flatten)]
    pub listing: ListOptions,
}

#[derive(Args)]
pub struct Nodes {
    /// A run id or a Flink job id
    pub instance: String,

    #[command(flatten)]
    pub listing: ListOptions,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["instance", "source"]))]
pub struct Forget {
    /// A run id or a Flink job id
    #[arg(long, value_name = "ID")]
    pub instance: Option<String>,

    /// A source's id, or the path of an imported file
    #[arg(long, value_name = "ID_OR_PATH")]
    pub source: Option<String>,

    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,

    #[command(flatten)]
    pub target: StoreOrServer,
}

#[derive(Args)]
pub struct Repair {
    /// The data folder, in place of --data
    #[arg(value_name = "STORE")]
    pub folder: Option<PathBuf>,

    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub store: StoreChoice,
}

pub fn definition() -> clap::Command {
    Cli::command()
}

pub fn parse() -> Result<Command> {
    let first_look = definition().ignore_errors(true).try_get_matches().ok();
    let file = first_look.as_ref().and_then(|matches| matches.get_one::<PathBuf>("config"));
    let definition = file.map_or(Ok(definition()), |file| config_file::apply(definition(), file))?;
    let matches = definition.get_matches();
    let mut command = Cli::from_arg_matches(&matches)?.command;
    if let Some((_, given)) = matches.subcommand() {
        match &mut command {
            Command::Serve(serve) => serve.store.keep_strongest(&mut None, given)?,
            Command::Repair(repair) => repair.store.keep_strongest(&mut None, given)?,
            Command::Collect(collect) => collect.keep_strongest(given)?,
            Command::Import(Import { target, .. })
            | Command::Logs(Logs { target, .. })
            | Command::Forget(Forget { target, .. })
            | Command::Debug(Debug { target, .. })
            | Command::Deploy(Deploy { target, .. })
            | Command::Doctor(Doctor { target, .. })
            | Command::Token(Token { target, .. })
            | Command::Sources(ListOptions { target, .. })
            | Command::Instances(Instances { listing: ListOptions { target, .. }, .. })
            | Command::Patterns(Patterns { listing: ListOptions { target, .. }, .. })
            | Command::Compare(Compare { listing: ListOptions { target, .. }, .. })
            | Command::Nodes(Nodes { listing: ListOptions { target, .. }, .. }) => {
                target.store.keep_strongest(&mut target.server, given)?;
            }
            Command::Demo(_) | Command::Completions { .. } => {}
        }
    }
    Ok(command)
}
