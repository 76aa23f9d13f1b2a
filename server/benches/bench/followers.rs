//! Many screens following at once, while lines come through Kafka at a steady rate.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, ensure};
use logvane_model::{LogFilter, TailMessage, TailRequest, Time};
use rdkafka::{
    ClientConfig,
    producer::{BaseProducer, BaseRecord, Producer},
};
use tokio_tungstenite::tungstenite::{Message, connect};

use crate::{
    kafka_to_hbase::TOPIC,
    measure::{cpu_seconds, wait_for},
    report::{Report, Unit},
    support::Server,
};

const FOLLOWERS: usize = 200;
const NODES: usize = 20;
/// A line for each node in each tick makes 2,000 a second.
const TICK: Duration = Duration::from_millis(10);
const TICKS: u32 = 1500;

/// The server must be reading the topic.
pub fn run(server: &Server, brokers: &str, report: &mut Report) -> Result<()> {
    let producer: BaseProducer = ClientConfig::new().set("bootstrap.servers", brokers).create()?;
    let tick = |number: u32| {
        for node in 1..=NODES {
            let now = Time::now().millis();
            let line = format!(
                "live.{node}.{now}.1 2027-01-02 10:00:00.000 [main] INFO  demo.Job L:1 -tick {number}\n"
            );
            producer.send(BaseRecord::to(TOPIC).key("tm").payload(&line)).map_err(|(error, _)| error)?;
        }
        producer.poll(Duration::ZERO);
        anyhow::Ok(())
    };
    tick(0)?;
    producer.flush(Duration::from_secs(60))?;
    wait_for("the first lines", || {
        Ok(server.call("GET", "/api/v1/count?instance=live", &[], b"").1.contains(&format!(":{NODES}}}")))
    })?;

    let url = format!("{}/api/v1/tail", server.url.replacen("http", "ws", 1));
    let (mut delays, cpu) = thread::scope(|scope| {
        let url = &url;
        let followers: Vec<_> =
            (0..FOLLOWERS).map(|number| scope.spawn(move || follow(url, 1 + number % NODES))).collect();
        thread::sleep(Duration::from_secs(3));
        let (began, cpu_before) = (Instant::now(), cpu_seconds(server.process.0.id())?);
        for number in 1..=TICKS {
            tick(number)?;
            thread::sleep((TICK * number).saturating_sub(began.elapsed()));
        }
        let delays = followers
            .into_iter()
            .map(|follower| follower.join().map_err(|_| anyhow!("a follower failed"))?);
        anyhow::Ok((
            delays.collect::<Result<Vec<_>>>()?.concat(),
            cpu_seconds(server.process.0.id())? - cpu_before,
        ))
    })?;
    delays.sort_unstable();
    report.within(
        "200 followers: delay, 95th percentile",
        Unit::Millis,
        delays[delays.len() * 95 / 100] as f64,
        250.0,
    );
    report.state("200 followers: the server's CPU in 15 s", Unit::CpuSeconds, cpu);
    Ok(())
}

/// Checks that every tick comes once and in order, and returns how late each was.
fn follow(url: &str, node: usize) -> Result<Vec<i64>> {
    let (mut socket, _) = connect(url)?;
    let filter =
        LogFilter { instance: Some("live".into()), node: Some(node.to_string()), ..LogFilter::default() };
    socket.send(Message::text(serde_json::to_string(&TailRequest {
        filter,
        most: Some(600),
        ..TailRequest::default()
    })?))?;
    let mut delays = Vec::new();
    while delays.len() < TICKS as usize {
        let TailMessage::Records { records, .. } = serde_json::from_str(socket.read()?.to_text()?)? else {
            continue;
        };
        for record in records {
            ensure!(
                record.message == format!("tick {}", delays.len() + 1),
                "a follower got {}",
                record.message
            );
            delays.push(Time::now().millis() - record.time.millis());
        }
    }
    Ok(delays)
}
