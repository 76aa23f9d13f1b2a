//! The recording that `end2end/stack/stack.sh record` makes.

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

pub struct Recording {
    /// Oldest first.
    pub messages: Vec<KafkaMessage>,
    pub replies: Vec<RestReply>,
}

/// A Kafka message.
#[derive(Deserialize)]
pub struct KafkaMessage {
    /// When it was sent, in milliseconds.
    pub at: i64,
    pub topic: String,
    pub partition: i32,
    pub key: String,
    pub value: String,
}

/// A reply of a cluster's REST API.
#[derive(Deserialize)]
pub struct RestReply {
    pub cluster: String,
    pub path: String,
    pub body: Value,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    KafkaMessage(KafkaMessage),
    RestReply(RestReply),
}

impl Recording {
    pub fn built_in() -> Result<Self> {
        let text =
            std::io::read_to_string(GzDecoder::new(&include_bytes!("../../../demo/recording.jsonl.gz")[..]))?;
        let mut recording = Self { messages: Vec::new(), replies: Vec::new() };
        for line in text.lines() {
            match serde_json::from_str(line).context("the demo's recording is damaged")? {
                Line::KafkaMessage(message) => recording.messages.push(message),
                Line::RestReply(reply) => recording.replies.push(reply),
            }
        }
        Ok(recording)
    }
}
