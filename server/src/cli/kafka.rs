//! The Kafka that `serve` reads and `collect` sends to.

use anyhow::{Context, Result, bail};
use clap::Args;
use logvane_ingest::{KafkaSettings, ReadOptions};

const DEFAULT_TOPIC: &str = "_log_flink";

#[derive(Args)]
pub struct KafkaOptions {
    /// The brokers that logs travel through, with commas between them
    #[arg(
        long,
        value_name = "BROKERS",
        env = "LOGVANE_KAFKA",
        help_heading = "Kafka",
        value_delimiter = ','
    )]
    pub(super) kafka: Vec<String>,

    /// The logs' topic; `logvane serve` can read several [default: _log_flink]
    #[arg(long, env = "LOGVANE_TOPIC", help_heading = "Kafka", value_delimiter = ',')]
    topic: Vec<String>,

    /// A librdkafka setting; can be repeated
    #[arg(
        long,
        value_name = "KEY=VALUE",
        env = "LOGVANE_KAFKA_OPTION",
        hide_env_values = true,
        help_heading = "Kafka"
    )]
    kafka_option: Vec<String>,
}

impl KafkaOptions {
    pub(super) fn clear(&mut self) {
        *self = Self { kafka: Vec::new(), topic: Vec::new(), kafka_option: Vec::new() };
    }

    /// `None` without brokers.
    pub fn settings(self, reading: &ReadOptions) -> Result<Option<KafkaSettings>> {
        let Self { kafka: brokers, topic: mut topics, kafka_option: options } = self;
        if brokers.is_empty() {
            if !topics.is_empty() || !options.is_empty() {
                bail!("--topic and --kafka-option need brokers to read from; add --kafka HOST:PORT");
            }
            return Ok(None);
        }
        let is_legal = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        if let Some(name) = topics.iter().find(|name| !is_legal(name)) {
            bail!(
                "--topic `{name}` is not a topic's name, which has only letters, digits, dots, dashes and underscores"
            );
        }
        topics.sort();
        topics.dedup();
        let option =
            |text: &String| text.split_once('=').map(|(key, value)| (key.trim().into(), value.into()));
        Ok(Some(KafkaSettings {
            brokers: brokers.join(","),
            topics: if topics.is_empty() { vec![DEFAULT_TOPIC.into()] } else { topics },
            options: options
                .iter()
                .map(option)
                .collect::<Option<_>>()
                .context("write each --kafka-option as KEY=VALUE")?,
            reading: reading.settings()?,
            zone_is_given: reading.timezone.is_some(),
            flume_topic: None,
        }))
    }
}
