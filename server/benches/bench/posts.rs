//! What posts cost a server: many small ones for a long time, the largest at once, and masking.

use std::{
    io::Write,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use flate2::{Compression, write::GzEncoder};
use logvane_model::{Time, limits};
use serde_json::json;
use tempfile::TempDir;

use crate::{
    Settings,
    corpus::Corpus,
    measure::{self, median},
    report::{Report, Unit},
    support::Server,
    workload::{Generator, Shape},
};

const SENDERS: u64 = 200;
const LINES_A_POST: u64 = 10;
const LARGEST_POSTS: usize = 32;
const MASKING_ROUNDS: usize = 7;

pub fn run(settings: &Settings, corpus: &Corpus, report: &mut Report) -> Result<()> {
    masking(corpus, report)?;
    largest(settings, report)?;
    many_senders(settings, report)
}

fn serve(folder: &TempDir) -> Server {
    Server::start(&["serve", "--data", &folder.path().display().to_string()])
}

/// Each is a TaskManager with the jar, which posts once a second for five operators of its job.
fn many_senders(settings: &Settings, report: &mut Report) -> Result<()> {
    let folder = TempDir::new()?;
    let (server, began, posts) = (&serve(&folder), Instant::now(), settings.sending_minutes * 60);
    let send = move |sender: u64| {
        let (agent, mut generator) = (ureq::agent(), Generator::new(Shape::Mixed, settings.seed + sender)?);
        let mut waits = Vec::new();
        for post in 0..posts {
            let due = Duration::from_millis(post * 1000 + sender * 1000 / SENDERS);
            thread::sleep(due.saturating_sub(began.elapsed()));
            let line = |number: u64| {
                let (process, node) = (
                    format!("tm-{sender}:/opt/flink/log/tm.log"),
                    format!("run{}.{}", sender / 10, number % 5 + 1),
                );
                let fields = json!({"time": Time::now().millis(), "level": "INFO", "process": process, "where": node, "logger": "com.acme.Step", "message": generator.line().message});
                fields.to_string().replacen('{', r#"{"logvane":1,"#, 1) + "\n"
            };
            let body = String::from_iter((0..LINES_A_POST).map(line));
            let url =
                format!("{}/api/v1/ingest?source=jar-{sender}&position={}", server.url, post * LINES_A_POST);
            waits.push(measure::millis(|| {
                Ok(agent.post(url).send(body)?.body_mut().read_to_vec().map(drop)?)
            })?);
        }
        anyhow::Ok(waits)
    };
    let waits = in_parallel(0..SENDERS, send)?.concat();

    let pid = server.process.0.id();
    let share = measure::cpu_seconds(pid)? / began.elapsed().as_secs_f64() * 100.0;
    let name = format!("{SENDERS} senders for {} minutes", settings.sending_minutes);
    report.within(&format!("{name}, peak memory"), Unit::Megabytes, measure::peak_megabytes(pid)?, 250.0);
    report.within(&format!("{name}, share of a core"), Unit::Percent, share, 10.0);
    report.state(&format!("{name}, a post's median wait"), Unit::Millis, median(waits));
    ensure!(
        server.get("count")["count"] == SENDERS * posts * LINES_A_POST,
        "some senders' lines are missing"
    );
    Ok(())
}

/// Half are gzipped, so that both the memory for bodies and that for unpacking them fill.
fn largest(settings: &Settings, report: &mut Report) -> Result<()> {
    let (mut generator, mut plain, mut records) =
        (Generator::new(Shape::Mixed, settings.seed)?, Vec::new(), 0);
    while plain.len() < limits::BATCH_BYTES - 4096 {
        writeln!(plain, "{}", generator.line())?;
        records += 1;
    }
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&plain)?;
    let (bodies, folder) = ([plain, packer.finish()?], TempDir::new()?);
    let (server, began) = (serve(&folder), Instant::now());
    let send = |number: usize| {
        let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).build().into();
        for _ in 0..10 {
            match agent.post(format!("{}/api/v1/ingest", server.url)).send(&bodies[number % 2]) {
                Ok(reply) if reply.status() == 200 => return Ok(()),
                Ok(reply) if reply.status() != 503 => bail!("a large post got {}", reply.status()),
                // A 503 that comes while the body is being sent breaks the connection.
                _ => thread::sleep(Duration::from_secs(1)),
            }
        }
        bail!("a large post was never taken")
    };
    in_parallel(0..LARGEST_POSTS, send)?;

    let (name, stored) = (format!("{LARGEST_POSTS} of the largest posts at once"), records * LARGEST_POSTS);
    report.state(&name, Unit::PerSecond, stored as f64 / began.elapsed().as_secs_f64());
    let peak = measure::peak_megabytes(server.process.0.id())?;
    report.within(&format!("{name}, peak memory"), Unit::Megabytes, peak, 1000.0);
    ensure!(server.get("count")["count"] == stored, "the large posts were not stored once each");
    Ok(())
}

fn masking(corpus: &Corpus, report: &mut Report) -> Result<()> {
    let (mut by_clock, mut by_cpu) = (Vec::new(), Vec::new());
    for _ in 0..MASKING_ROUNDS {
        let import = |options: &[&str]| measure::import_with(&corpus.path, TempDir::new()?.path(), options);
        let (masked, kept) = (import(&[])?, import(&["--keep-secrets"])?);
        by_clock.push((masked.seconds / kept.seconds - 1.0) * 100.0);
        by_cpu.push((masked.cpu_seconds / kept.cpu_seconds - 1.0) * 100.0);
    }
    report.within("Masking's cost to an import", Unit::Percent, median(by_clock), 5.0);
    report.within("Masking's cost to an import, by CPU time", Unit::Percent, median(by_cpu), 5.0);
    Ok(())
}

fn in_parallel<I: Send, T: Send>(
    items: impl Iterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let workers = Vec::from_iter(items.map(|item| scope.spawn(|| work(item))));
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or_else(|_| bail!("a sender panicked")))
            .collect()
    })
}
