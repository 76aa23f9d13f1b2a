//! Logvane beside Flume: each copies the same backlog from Kafka into HBase, and is then read.

use std::{
    io::Write,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use logvane_store::{FactKey, Progress, Store};
use rdkafka::{
    ClientConfig,
    producer::{BaseProducer, BaseRecord, Producer},
};

use crate::{
    Settings,
    corpus::Corpus,
    features,
    flume_table::{self, Gateway},
    followers,
    measure::{Ingest, cpu_seconds, peak_megabytes, wait_for},
    question::{Question, middle_id},
    report::{Report, Unit},
    stack::Stack,
    support::Server,
    workload::{Generator, Shape},
};

pub const TOPIC: &str = "_log_flink";
const PARTITIONS: usize = 4;
const TABLE: &str = "logvane";
const KEPT_TABLE: &str = "kept";
const HBASE: [&str; 2] = ["hbase-server", "hbase-thrift"];

/// The Flume table's keys for the first and the last message of each partition.
struct Backlog {
    first_rows: Vec<String>,
    last_rows: Vec<String>,
}

pub fn run(settings: &Settings, corpus: &Corpus, report: &mut Report) -> Result<()> {
    ensure!(corpus.is_generated(), "Flume needs the keyed layout, so this part takes no BENCH_LOG");
    let stack = Stack::start(settings.stack_port)?;
    let backlog = produce(&stack, settings)?;
    let hbase = stack.hbase();
    // A first copy warms HBase's compiler for both. Flume's own copy is long enough to warm the rest.
    copy_with_logvane(&stack, "warm_up", corpus.records)?;
    let (ours, own_cpu) = copy_with_logvane(&stack, TABLE, corpus.records)?;
    let (flume_seconds, flume_cpu) = copy_with_flume(&stack, &backlog)?;
    let mut gateway = Gateway::connect(&hbase)?;
    [TABLE, flume_table::TABLE].into_iter().try_for_each(|table| gateway.flush(table))?;
    let [disk, flume_disk] = [TABLE, flume_table::TABLE].map(|table| stack.table_megabytes(table));
    let records = corpus.records as f64;
    report.against("Flume");
    report.compare(
        "Kafka to HBase",
        Unit::PerSecond,
        records / ours.seconds,
        Some(records / flume_seconds),
        Some(6.0),
    );
    report.compare(
        "Kafka to HBase, CPU with HBase's",
        Unit::CpuSeconds,
        ours.cpu_seconds,
        Some(flume_cpu),
        Some(8.0),
    );
    report.state("Kafka to HBase, Logvane's own CPU", Unit::CpuSeconds, own_cpu);
    report.state("Kafka to HBase, peak memory", Unit::Megabytes, ours.peak_megabytes);
    report.compare("Size in HBase", Unit::Megabytes, disk, Some(flume_disk), Some(30.0));

    let rare = Question::Newest { of_node: true, only_errors: false, text: middle_id(corpus)? };
    let rows = [
        ("From HBase: a node's newest 200", &Question::newest(false), 1.0),
        ("From HBase: its newest errors", &Question::newest(true), 20.0),
        ("From HBase: a rare term in it", &rare, 30.0),
    ];
    let expected = Question::expected(&rows.map(|(_, question, _)| question), corpus, true)?;
    let server = Server::start(&["serve", "--hbase", &hbase]);
    report.against("Flume table");
    // The first round is for HBase's compiler and its cache.
    for is_reported in [false, true] {
        for ((work, question, target), expected) in rows.iter().zip(&expected) {
            let ours = question.time_logvane(&server, expected)?;
            let theirs = Gateway::connect(&hbase)?.time(question, expected)?;
            if is_reported {
                report.compare(work, Unit::Millis, ours, Some(theirs), Some(*target));
            }
        }
    }
    drop(server);

    let rate = records / write_flume_table(&stack, &backlog)?;
    report.against("Flume");
    report.compare(
        "Writing the Flume table, and blocks too",
        Unit::PerSecond,
        rate,
        Some(records / flume_seconds),
        Some(1.2),
    );
    let server = Server::start(&["serve", "--hbase", &hbase, "--kafka", &stack.kafka()]);
    followers::run(&server, &stack.kafka(), report)?;
    features::run(&server, "HBase, ", report)
}

/// Returns its seconds, the server's start included.
fn write_flume_table(stack: &Stack, backlog: &Backlog) -> Result<f64> {
    let (hbase, mut gateway) = (stack.hbase(), Gateway::connect(&stack.hbase())?);
    gateway.create_like_flumes(KEPT_TABLE)?;
    Store::hbase(&hbase, "keeping", None)?;
    let began = Instant::now();
    let store = ["--hbase", &hbase, "--hbase-table", "keeping", "--flume-table", KEPT_TABLE];
    let _server = Server::start(
        &[&["serve", "--kafka", &stack.kafka(), "--keep-flume-table", TOPIC], &store[..]].concat(),
    );
    wait_for("Logvane's last rows", || {
        Ok(gateway.count_present(KEPT_TABLE, &backlog.last_rows)? == PARTITIONS)
    })?;
    Ok(began.elapsed().as_secs_f64())
}

/// Its time includes the server's start. Also returns the server's share of the CPU seconds.
fn copy_with_logvane(stack: &Stack, table: &str, records: u64) -> Result<(Ingest, f64)> {
    let (kafka, hbase) = (stack.kafka(), stack.hbase());
    // This creates the table, which Flume is not timed for either.
    let store = Store::hbase(&hbase, table, None)?;
    let (cpu_before, began) = (stack.cpu_seconds(&HBASE)?, Instant::now());
    let mut server = Server::start(&[
        "serve",
        "--hbase",
        &hbase,
        "--hbase-table",
        table,
        "--kafka",
        &kafka,
        "--topic",
        TOPIC,
    ]);
    wait_for("Logvane to store the topic", || {
        let durable = store.catalog().list::<Progress>(&FactKey::ALL)?;
        Ok(durable.iter().map(|stretch| stretch.next - stretch.from).sum::<u64>() >= records)
    })?;
    let (seconds, pid) = (began.elapsed().as_secs_f64(), server.process.0.id());
    let own_cpu = cpu_seconds(pid)?;
    let cpu_seconds = own_cpu + stack.cpu_seconds(&HBASE)? - cpu_before;
    let cost = Ingest {
        seconds,
        cpu_seconds,
        peak_megabytes: peak_megabytes(pid)?,
        disk_megabytes: stack.table_megabytes(table),
    };
    ensure!(server.get("count")["count"] == records, "Logvane does not have every record");
    ensure!(server.process.stop(), "the server did not stop cleanly");
    Ok((cost, own_cpu))
}

/// Returns seconds and CPU seconds, both from its first row on, which leaves out its start.
fn copy_with_flume(stack: &Stack, backlog: &Backlog) -> Result<(f64, f64)> {
    let cpu = || Ok::<_, anyhow::Error>(stack.cpu_seconds(&HBASE)? + stack.cpu_seconds(&["flume"])?);
    let cost = std::thread::scope(|scope| {
        // The script returns a moment after the agent has begun.
        let starting = scope.spawn(|| stack.command(&["start", "flume"]));
        let mut gateway = Gateway::connect(&stack.hbase())?;
        wait_for("Flume's first row", || {
            Ok(gateway.count_present(flume_table::TABLE, &backlog.first_rows)? > 0)
        })?;
        let (cpu_before, began) = (cpu()?, Instant::now());
        wait_for("Flume's last rows", || {
            Ok(gateway.count_present(flume_table::TABLE, &backlog.last_rows)? == PARTITIONS)
        })?;
        let cost = (began.elapsed().as_secs_f64(), cpu()? - cpu_before);
        ensure!(starting.join().is_ok_and(|started| started.is_ok()), "Flume did not start cleanly");
        Ok(cost)
    })?;
    stack.command(&["stop", "flume"])?;
    Ok(cost)
}

/// Sends the workload as log4j would, with each subtask in a container and a partition of its own.
fn produce(stack: &Stack, settings: &Settings) -> Result<Backlog> {
    let producer: BaseProducer = ClientConfig::new()
        .set("bootstrap.servers", stack.kafka())
        .set("enable.idempotence", "true")
        .set("linger.ms", "50")
        .create()?;
    let (mut generator, mut offsets) = (Generator::new(Shape::Mixed, settings.seed)?, [0_u64; PARTITIONS]);
    let mut backlog = Backlog { first_rows: Vec::new(), last_rows: vec![String::new(); PARTITIONS] };
    for _ in 0..settings.records {
        let line = generator.line();
        let (partition, mut value) = (line.subtask as usize % PARTITIONS, Vec::new());
        writeln!(value, "{line}")?;
        let key = format!("container_1798884000000_0001_01_{:06}", partition + 2);
        let mut record = BaseRecord::to(TOPIC).partition(partition as i32).key(&key).payload(&value);
        while let Err((_, refused)) = producer.send(record) {
            producer.flush(Duration::from_secs(60))?;
            record = refused;
        }
        backlog.last_rows[partition] = format!("{}.{}", line.row_key(), offsets[partition]);
        if offsets[partition] == 0 {
            backlog.first_rows.push(backlog.last_rows[partition].clone());
        }
        offsets[partition] += 1;
    }
    producer.flush(Duration::from_secs(60))?;
    Ok(backlog)
}
