//! Logs made from a seed: many runs and nodes, a few of them loud and most quiet.

use std::{fmt, io::Write};

use anyhow::Result;
use jiff::Timestamp;
use rand::{
    Rng, SeedableRng,
    distr::{Distribution, weighted::WeightedIndex},
    rngs::StdRng,
    seq::IndexedRandom,
};

pub const LOUDEST_RUN: &str = "run0";
pub const LOUDEST_NODE: &str = "1";
const NODES_PER_RUN: usize = 12;
const LARGE_RECORD_BYTES: usize = 100_000;

const START_MILLIS: i64 = 1_798_884_000_000;
const CITIES: [&str; 6] = ["上海", "北京", "深圳", "Berlin", "Lagos", "São Paulo"];
const TRACE: &str = "java.net.SocketTimeoutException: Read timed out
\tat java.base/java.net.SocketInputStream.read(SocketInputStream.java:168)
\tat com.acme.risk.ScoreClient.call(ScoreClient.java:88)
\tat com.acme.risk.RiskCheck.processElement(RiskCheck.java:52)
\tat org.apache.flink.streaming.api.operators.KeyedProcessOperator.processElement(KeyedProcessOperator.java:83)
\tat org.apache.flink.streaming.runtime.tasks.StreamTask.runMailboxLoop(StreamTask.java:917)
\tat org.apache.flink.runtime.taskmanager.Task.run(Task.java:575)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// 120 nodes, the nth of which logs 1/n as much as the first.
    Mixed,
    OneNode,
    /// 5,000 nodes that all log as much.
    ManyNodes,
    /// Words in random order.
    NoTemplates,
    LargeRecords,
}

pub struct Generator {
    shape: Shape,
    random: StdRng,
    loudness: WeightedIndex<f64>,
    words: Vec<String>,
    millis: i64,
}

/// One record. It displays in the keyed layout.
pub struct Line {
    run: usize,
    node: usize,
    pub millis: i64,
    pub subtask: u32,
    level: &'static str,
    source_line: u32,
    pub message: String,
}

pub fn write(out: &mut impl Write, shape: Shape, seed: u64, records: u64) -> Result<()> {
    let mut generator = Generator::new(shape, seed)?;
    Ok((0..records).try_for_each(|_| writeln!(out, "{}", generator.line()))?)
}

impl Generator {
    pub fn new(shape: Shape, seed: u64) -> Result<Self> {
        let loudness = match shape {
            Shape::OneNode => WeightedIndex::new([1.0]),
            Shape::ManyNodes => WeightedIndex::new(vec![1.0; 5000]),
            _ => WeightedIndex::new((1..=120).map(|rank| 1.0 / f64::from(rank))),
        }?;
        let letters = &mut StdRng::seed_from_u64(0);
        let word = |_| (0..letters.random_range(2..10)).map(|_| letters.random_range('a'..='z')).collect();
        let words = (0..5000).map(word).collect();
        Ok(Self { shape, random: StdRng::seed_from_u64(seed), loudness, words, millis: START_MILLIS })
    }

    pub fn line(&mut self) -> Line {
        let random = &mut self.random;
        self.millis += random.random_range(0..4);
        let (index, subtask) = (self.loudness.sample(random), random.random_range(1..=4));
        let (level, source_line, mut text) = message(random);
        match self.shape {
            Shape::NoTemplates if level != "ERROR" => {
                let count = random.random_range(4..16);
                text = Vec::from_iter(self.words.choose_multiple(random, count).cloned()).join(" ");
            }
            Shape::LargeRecords => {
                while text.len() < LARGE_RECORD_BYTES {
                    text.extend([" ", &message(random).2]);
                }
            }
            _ => {}
        }
        let (run, node) = (index / NODES_PER_RUN, index % NODES_PER_RUN + 1);
        Line { run, node, millis: self.millis, subtask, level, source_line, message: text }
    }
}

impl Line {
    /// The text before the first space, which Flume makes its row key from.
    pub fn row_key(&self) -> String {
        format!("run{}.{}.{}.{}", self.run, self.node, self.millis, self.subtask)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { node, subtask, level, source_line, message, .. } = self;
        let date = Timestamp::from_millisecond(self.millis).or(Err(fmt::Error))?.strftime("%F %T%.3f");
        let (key, logger) = (self.row_key(), format!("com.acme.pipeline.Step{node}"));
        write!(f, "{key} {date} [step-{node} -> sink ({subtask}/4)#0] ")?;
        write!(f, "{level:<5}  {logger:<60} L:{source_line} -{message}")
    }
}

fn message(random: &mut StdRng) -> (&'static str, u32, String) {
    let (order, took) = (random.random::<u64>(), random.random_range(1..900));
    let (user, city) = (random.random_range(1..200_000), CITIES.choose(random).unwrap_or(&""));
    match random.random_range(0..1000) {
        0..400 => ("INFO", 41, format!("Processed order {order:016x} for user {user}, took {took} ms")),
        400..650 => ("INFO", 57, format!("订单 {order:016x} 已支付，金额 {took}.00 元，城市 {city}")),
        650..850 => (
            "DEBUG",
            63,
            format!(
                r#"Emitting {{"order":"{order:016x}","user":{user},"city":"{city}","items":{}}}"#,
                took % 9
            ),
        ),
        850..970 => ("INFO", 72, format!("Flushed {took} rows of partition {} to the warehouse", user % 64)),
        970..995 => {
            ("WARN", 88, format!("Retrying call {} of 5 for user {user}: connection reset by peer", took % 5))
        }
        _ => ("ERROR", 95, format!("Cannot score order {order:016x}\n{TRACE}")),
    }
}
