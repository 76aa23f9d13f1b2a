//! Logs made from a seed: many runs and nodes, a few of them loud and most quiet.

use std::io::{self, Write};

use jiff::Timestamp;
use rand::{
    Rng, SeedableRng,
    distr::{Distribution, weighted::WeightedIndex},
    rngs::StdRng,
    seq::IndexedRandom,
};

const RUNS: usize = 10;
const NODES_PER_RUN: usize = 12;

const START_MILLIS: i64 = 1_798_884_000_000;
const CITIES: [&str; 6] = ["上海", "北京", "深圳", "Berlin", "Lagos", "São Paulo"];
const TRACE: &str = "java.net.SocketTimeoutException: Read timed out
\tat java.base/java.net.SocketInputStream.read(SocketInputStream.java:168)
\tat com.acme.risk.ScoreClient.call(ScoreClient.java:88)
\tat com.acme.risk.RiskCheck.processElement(RiskCheck.java:52)
\tat org.apache.flink.streaming.api.operators.KeyedProcessOperator.processElement(KeyedProcessOperator.java:83)
\tat org.apache.flink.streaming.runtime.tasks.StreamTask.runMailboxLoop(StreamTask.java:917)
\tat org.apache.flink.runtime.taskmanager.Task.run(Task.java:575)";

/// The loudest node is the first of the first run, and the quietest the last of the last.
pub fn place(index: usize) -> (String, usize) {
    (format!("run{}", index / NODES_PER_RUN), index % NODES_PER_RUN + 1)
}

/// Writes records in the keyed layout, and returns how many each node has.
pub fn write(out: &mut impl Write, seed: u64, records: usize) -> io::Result<Vec<u64>> {
    let mut random = StdRng::seed_from_u64(seed);
    let loudness = WeightedIndex::new((1..=RUNS * NODES_PER_RUN).map(|rank| 1.0 / rank as f64))
        .map_err(io::Error::other)?;
    let (mut counts, mut millis) = (vec![0; RUNS * NODES_PER_RUN], START_MILLIS);
    for _ in 0..records {
        millis += random.random_range(0..4);
        let index = loudness.sample(&mut random);
        counts[index] += 1;
        let ((run, node), subtask) = (place(index), random.random_range(1..=4));
        let date = Timestamp::from_millisecond(millis).map_err(io::Error::other)?.strftime("%F %T%.3f");
        let (level, line, message) = message(&mut random);
        let logger = format!("com.acme.pipeline.Step{node}");
        writeln!(
            out,
            "{run}.{node}.{millis}.{subtask} {date} [step-{node} -> sink ({subtask}/4)#0] {level:<5}  {logger:<60} L:{line} -{message}"
        )?;
    }
    Ok(counts)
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
