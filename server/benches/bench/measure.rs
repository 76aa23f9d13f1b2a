//! Clocks and meters. Those for other processes read Linux's `/proc`.

use std::{
    fs,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use walkdir::WalkDir;

use crate::support::{Process, logvane};

/// Each work is repeated for about this long, to warm up and again to be timed.
const TIMED_FOR: Duration = Duration::from_millis(700);
const LEAST_ROUNDS: usize = 5;
const TICKS_PER_SECOND: f64 = 100.0;
const PATIENCE: Duration = Duration::from_secs(600);

pub fn millis(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let began = Instant::now();
    work()?;
    Ok(began.elapsed().as_secs_f64() * 1e3)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

pub fn median_millis(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut repeat = |least| {
        let (began, mut times) = (Instant::now(), Vec::new());
        while times.len() < least || began.elapsed() < TIMED_FOR {
            times.push(millis(&mut work)?);
        }
        anyhow::Ok(times)
    };
    repeat(1)?;
    repeat(LEAST_ROUNDS).map(median)
}

pub fn wait_for(what: &str, mut has_happened: impl FnMut() -> Result<bool>) -> Result<()> {
    let began = Instant::now();
    while !has_happened()? {
        ensure!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}

pub fn cpu_seconds(pid: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let user_and_system = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(2);
    Ok(user_and_system.map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
}

pub fn peak_megabytes(pid: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("the process has ended")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

pub fn megabytes_under(folder: &Path) -> f64 {
    let entries = WalkDir::new(folder).into_iter().flatten().flat_map(|entry| entry.metadata());
    entries.filter(|entry| entry.is_file()).map(|file| file.len() as f64 / 1e6).sum()
}

/// What taking in a whole corpus cost.
pub struct Ingest {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
    pub disk_megabytes: f64,
}

pub fn import(log: &Path, data: &Path) -> Result<Ingest> {
    import_with(log, data, &[])
}

pub fn import_with(log: &Path, data: &Path, options: &[&str]) -> Result<Ingest> {
    let ended_children = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        anyhow::Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
    };
    let (cpu_before, began, mut peak) = (ended_children()?, Instant::now(), 0.0);
    let mut command = logvane(&[&["import"], options].concat());
    let mut process =
        Process(command.arg(log).arg("--data").arg(data).stdout(std::process::Stdio::null()).spawn()?);
    while process.0.try_wait()?.is_none() {
        peak = peak_megabytes(process.0.id()).unwrap_or(peak);
        thread::sleep(Duration::from_millis(5));
    }
    ensure!(process.0.wait()?.success(), "the import of {} failed", log.display());
    Ok(Ingest {
        seconds: began.elapsed().as_secs_f64(),
        cpu_seconds: ended_children()? - cpu_before,
        peak_megabytes: peak,
        disk_megabytes: megabytes_under(data),
    })
}
