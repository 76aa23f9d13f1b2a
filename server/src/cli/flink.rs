//! The options that name Flink clusters and say how to reach them.

use anyhow::{Context, Result, bail};
use clap::Args;
use logvane_model::ClusterAddress;

#[derive(Args)]
#[command(next_help_heading = "Flink")]
pub struct FlinkClusters {
    /// A Flink cluster to watch; can be repeated
    #[arg(
        long,
        value_name = "[NAME=]URL",
        env = "LOGVANE_FLINK",
        hide_env_values = true,
        value_delimiter = ','
    )]
    flink: Vec<String>,

    /// The bearer token that a cluster needs; can be repeated
    #[arg(
        long,
        value_name = "[NAME=]TOKEN",
        env = "LOGVANE_FLINK_TOKEN",
        hide_env_values = true,
        value_delimiter = ','
    )]
    flink_token: Vec<String>,

    /// A PEM file of private authorities that sign the clusters' certificates
    #[arg(long, value_name = "FILE", env = "LOGVANE_FLINK_CA")]
    flink_ca: Option<std::path::PathBuf>,
}

impl FlinkClusters {
    /// A cluster with no name is `flink`, then `flink-2`: its URL can change, so that cannot be its name.
    pub fn addresses(self) -> Result<Vec<(String, ClusterAddress)>> {
        let read = |file: &std::path::PathBuf| {
            std::fs::read_to_string(file)
                .with_context(|| format!("cannot read --flink-ca {}", file.display()))
        };
        let ca = self.flink_ca.as_ref().map(read).transpose()?;
        let (mut clusters, mut unnamed) = (Vec::new(), 0);
        for flag in &self.flink {
            let (name, url) = match flag.split_once('=').filter(|(name, _)| !name.contains([':', '/', '?'])) {
                Some((name, url)) => (name.trim().into(), url),
                None => {
                    unnamed += 1;
                    (if unnamed == 1 { "flink".into() } else { format!("flink-{unnamed}") }, flag.as_str())
                }
            };
            clusters.push((name, ClusterAddress { ca: ca.clone(), ..ClusterAddress::at(url) }));
        }
        for flag in self.flink_token {
            let is_only_cluster = clusters.len() == 1;
            // A token can hold `=` too, so only a cluster's name counts as one.
            let owner = clusters.iter_mut().find_map(|(name, address): &mut (String, _)| {
                let token = flag.strip_prefix(&format!("{name}=")).or(is_only_cluster.then_some(&flag))?;
                Some((address, token))
            });
            let Some((address, token)) = owner else {
                bail!(
                    "say which cluster a token is for, as --flink-token NAME=TOKEN, so that no other is sent it"
                );
            };
            address.token = Some(token.into());
        }
        Ok(clusters)
    }
}
