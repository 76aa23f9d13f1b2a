//! The options of `logvane collect`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{ArgMatches, Args};

use super::{KafkaOptions, ReadingOptions, shared::MaskingOptions};

#[derive(Args)]
pub struct Collect {
    /// Files, folders or quoted globs, such as /var/lib/docker/containers or '/opt/flink/log/*.log'
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// The folder that remembers how far each file was read [default: one in your data folder for
    /// each destination; none with --stdout]
    #[arg(long, value_name = "DIR", env = "LOGVANE_STATE")]
    pub state: Option<PathBuf>,

    /// Read to the end of each file, and exit
    #[arg(long)]
    pub once: bool,

    /// The host that records are given [default: this machine's name]
    #[arg(long, value_name = "NAME", env = "LOGVANE_HOST")]
    pub host: Option<String>,

    /// Send to this Logvane server
    #[arg(long, value_name = "URL", env = "LOGVANE_SERVER", help_heading = "Destination")]
    pub server: Option<String>,

    /// The token for a server that needs one; the variable keeps it out of the process list
    #[arg(long, env = "LOGVANE_TOKEN", hide_env_values = true, help_heading = "Destination")]
    pub token: Option<String>,

    /// Print one JSON object a line
    #[arg(long, help_heading = "Destination")]
    pub stdout: bool,

    #[command(flatten)]
    pub kafka: KafkaOptions,

    #[command(flatten)]
    pub reading: ReadingOptions,

    #[command(flatten)]
    pub masking: MaskingOptions,
}

impl Collect {
    /// Keeps one destination, so that a flag can overrule a variable or the file.
    pub(super) fn keep_strongest(&mut self, given: &ArgMatches) -> Result<()> {
        let set = [
            ("server", self.server.is_some()),
            ("kafka", !self.kafka.kafka.is_empty()),
            ("stdout", self.stdout),
        ];
        let mut ranked = Vec::from_iter(
            set.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| (given.value_source(name), *name)),
        );
        ranked.sort();
        let kept = match ranked[..] {
            [] => bail!("say where the logs go, with --server URL, --kafka BROKERS or --stdout"),
            [.., (other_source, other), (source, one)] if source == other_source => {
                bail!("--{other} and --{one} both say where the logs go; give one of them")
            }
            [.., (_, kept)] => kept,
        };
        self.server.take_if(|_| kept != "server");
        if kept != "kafka" {
            self.kafka.clear();
        }
        Ok(())
    }
}
