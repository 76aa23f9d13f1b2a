//! The options of the commands that read logs.

use clap::Args;

use super::{ListOptions, StoreOrServer};

#[derive(Args)]
pub struct SearchOptions {
    /// What to look for, such as 'timeout level:>=warn'. Put -- before one that starts with a minus
    #[arg(value_name = "QUERY")]
    pub query: Vec<String>,

    /// A run id or a Flink job id
    #[arg(long, value_name = "ID")]
    pub instance: Option<String>,

    /// A pipeline's name, for all of its instances
    #[arg(long, value_name = "NAME")]
    pub pipeline: Option<String>,

    /// A node's id, an operator's name or a chain's name
    #[arg(long, value_name = "ID_OR_NAME")]
    pub node: Option<String>,

    /// A process: the Kafka key, or a file's name
    #[arg(long, value_name = "NAME")]
    pub process: Option<String>,

    /// From this time on: 15m, 2h, 2027-01-02 or 2027-01-02T10:00:00Z
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,

    /// Up to but not including this time
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
}

#[derive(Args)]
pub struct Logs {
    #[command(flatten)]
    pub selecting: SearchOptions,

    /// How many of the newest records to print
    #[arg(long, short = 'n', value_name = "N|all", default_value = "200", value_parser = limit)]
    pub limit: usize,

    /// Keep printing records as they arrive
    #[arg(long, short, conflicts_with_all = ["count", "until"])]
    pub follow: bool,

    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,

    /// Print only how many records match
    #[arg(long)]
    pub count: bool,

    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: clap::ColorChoice,

    #[command(flatten)]
    pub target: StoreOrServer,
}

#[derive(Args)]
pub struct Patterns {
    #[command(flatten)]
    pub selecting: SearchOptions,

    #[command(flatten)]
    pub listing: ListOptions,
}

#[derive(Args)]
pub struct Compare {
    /// A run id or a Flink job id
    pub instance: String,

    /// The instance to compare it with, such as the last good deploy
    pub other: String,

    #[command(flatten)]
    pub listing: ListOptions,
}

fn limit(text: &str) -> Result<usize, &'static str> {
    if text == "all" { Ok(usize::MAX) } else { text.parse().or(Err("write a number, or all")) }
}
