//! `make bench`: times the release binary as users run it, after checking each answer.
//!
//! `BENCH_RECORDS` and `BENCH_SEED` change the workload.

#[path = "../../tests/support/mod.rs"]
mod support;
mod workload;

use std::{
    fs::File,
    io::{BufWriter, Write},
    time::{Duration, Instant},
};

use nix::sys::resource::{UsageWho, getrusage};
use support::{Server, logvane};
use walkdir::WalkDir;

const ROUNDS: usize = 31;

fn main() -> anyhow::Result<()> {
    let setting = |name, default: usize| std::env::var(name).map_or(Ok(default), |text| text.parse());
    let (records, seed) = (setting("BENCH_RECORDS", 2_000_000)?, setting("BENCH_SEED", 1)?);
    let folder = tempfile::tempdir()?;
    let [log, data] = ["flink.log", "data"].map(|name| folder.path().join(name).display().to_string());
    let mut file = BufWriter::new(File::create(&log)?);
    let counts = workload::write(&mut file, seed as u64, records)?;
    file.flush()?;
    let megabytes = |bytes: u64| bytes as f64 / 1e6;
    println!(
        "{records} records over {} nodes, {:.0} MB\n",
        counts.len(),
        megabytes(std::fs::metadata(&log)?.len())
    );

    let began = Instant::now();
    anyhow::ensure!(
        logvane(&["import", &log, "--data", &data]).output()?.status.success(),
        "the import failed"
    );
    let (took, usage) = (began.elapsed(), getrusage(UsageWho::RUSAGE_CHILDREN)?);
    let cpu = usage.user_time() + usage.system_time();
    let cpu = cpu.tv_sec() as f64 + cpu.tv_usec() as f64 / 1e6;
    let files = WalkDir::new(&data).into_iter().flatten().flat_map(|entry| entry.metadata());
    row("Import", format!("{:.0} records/s", records as f64 / took.as_secs_f64()));
    row("Import, by CPU time", format!("{:.0} records/s", records as f64 / cpu));
    row("Import, peak memory", format!("{:.0} MB", megabytes(usage.max_rss() as u64 * 1024)));
    row("Size on disk", format!("{:.1} MB", megabytes(files.map(|file| file.len()).sum())));
    time("CLI: a node's newest 200", || {
        let output = logvane(&["logs", "--data", &data, "--instance", "run0", "--node", "1"]).output();
        assert!(output.is_ok_and(|output| output.status.success()));
    });

    let mut server = Server::start(&["serve", "--data", &data]);
    assert_eq!(server.get("count")["count"], records);
    let get = |route: &str| assert_eq!(server.call("GET", &format!("/api/v1/{route}"), &[], b"").0, 200);
    for (loudness, index) in [("loudest", 0), ("quietest", counts.len() - 1)] {
        let (run, node) = workload::place(index);
        let route = format!("logs?instance={run}&node={node}");
        assert_eq!(server.get(&route.replacen("logs", "count", 1))["count"], counts[index]);
        assert_eq!(
            server.get(&route)["records"].as_array().map(Vec::len),
            Some(counts[index].min(200) as usize)
        );
        time(&format!("API: the {loudness} node's newest 200"), || get(&route));
    }
    for (name, route) in [
        ("a node's newest errors", "logs?instance=run0&node=1&q=level:error"),
        ("an instance's newest 200", "logs?instance=run0"),
        ("an instance's histogram", "histogram?instance=run0"),
        ("counts per node", "instances/run0/counts"),
        ("the pipeline list", "pipelines?instances=10"),
        ("count a substring in everything", "count?q=sockettimeout"),
        ("count a regex in everything", "count?q=/took+8%5Cd%2B+ms/"),
    ] {
        time(&format!("API: {name}"), || get(route));
    }
    anyhow::ensure!(server.process.stop(), "the server did not stop cleanly");
    Ok(())
}

/// Prints the median.
fn time(name: &str, work: impl Fn()) {
    let timed = |_| {
        let began = Instant::now();
        work();
        began.elapsed()
    };
    let mut times: Vec<Duration> = (0..ROUNDS).map(timed).collect();
    times.sort();
    row(name, format!("{:.1} ms", times[ROUNDS / 2].as_secs_f64() * 1e3));
}

fn row(name: &str, result: String) {
    println!("{name:<42}{result:>20}");
}
