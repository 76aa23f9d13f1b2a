//! Whether an answer costs the same at any age: a fleet at 9 days and at 90, on servers that have just started.

mod fleet;

use std::{sync::Arc, thread, time::Duration};

use anyhow::{Context, Result, ensure};
use logvane_service::Service;
use logvane_store::{DigestRules, Store};
use tempfile::TempDir;

use crate::{
    Settings,
    measure::{self, median},
    report::{Report, Unit},
    stack::Stack,
    support::Server,
};

const AGES: [u64; 2] = [9, 90];
const STARTS: usize = 3;
const IDLE: Duration = Duration::from_secs(5);
/// `ID` stands for the instance.
const VIEWS: [(&str, &str); 6] = [
    ("counts", "instances/ID/counts"),
    ("histogram", "histogram?instance=ID"),
    ("problems", "problems?instance=ID"),
    ("timeline", "instances/ID/timeline"),
    ("patterns", "patterns?instance=ID"),
    ("front page", "pipelines"),
];

/// Each with its unit, and the most that it may be at the greater age.
type Figures = Vec<(String, Unit, f64, Option<f64>)>;

pub fn embedded(settings: &Settings, report: &mut Report) -> Result<()> {
    let mut by_age = Vec::new();
    for days in AGES {
        let folder = TempDir::new()?;
        let store = Arc::new(Store::embedded(folder.path())?);
        fleet::write(&store, settings, days)?;
        let bytes = || anyhow::Ok(store.disk()?.map_or(0, |disk| disk.bytes) as f64);
        let before = bytes()?;
        digest(&store)?;
        report.within(
            &format!("History of {days} days, digests' share of the disk"),
            Unit::Percent,
            (bytes()? / before - 1.0) * 100.0,
            5.0,
        );
        drop(store);
        by_age.push(figures(&["serve", "--data", &folder.path().display().to_string()], days, 50.0)?);
    }
    compare("embedded", &by_age, report);
    Ok(())
}

pub fn on_hbase(settings: &Settings, report: &mut Report) -> Result<()> {
    let (stack, mut by_age) = (Stack::start(settings.stack_port)?, Vec::new());
    for days in AGES {
        let table = format!("history_{days}");
        let store = Arc::new(Store::hbase(&stack.hbase(), &table, None)?);
        fleet::write(&store, settings, days)?;
        digest(&store)?;
        by_age.push(figures(&["serve", "--hbase", &stack.hbase(), "--hbase-table", &table], days, 200.0)?);
    }
    compare("HBase", &by_age, report);
    Ok(())
}

/// Leaves the store as a server that had run all along would have.
fn digest(store: &Arc<Store>) -> Result<()> {
    let rules = DigestRules { quiet: Duration::ZERO, ..DigestRules::default() };
    tokio::runtime::Runtime::new()?.block_on(Service::new(store.clone()).make_digests(rules))?;
    store.merge(&Default::default(), || false)?;
    Ok(store.remember_merged()?)
}

fn figures(serve: &[&str], days: u64, most_millis: f64) -> Result<Figures> {
    let (mut figures, mut starts) = (Figures::new(), Vec::new());
    for (job, kind) in [(0, "troubled"), (1, "quiet")] {
        for (name, path) in &VIEWS[..VIEWS.len() - job] {
            let mut times = Vec::new();
            for _ in 0..STARTS {
                let began = std::time::Instant::now();
                let server = Server::start(serve);
                // A page asks for its instance first.
                server.get(&format!("instances/{}", fleet::job_id(job as u64)));
                starts.push(began.elapsed().as_secs_f64() * 1e3);
                let path = path.replace("ID", &fleet::job_id(job as u64));
                times.push(measure::millis(|| server.get(&path).as_object().map(drop).context("no reply"))?);
            }
            let whose = if path.contains("ID") { format!("a {kind} job's") } else { "the".into() };
            figures.push((format!("{whose} {name}"), Unit::Millis, median(times), Some(most_millis)));
        }
    }
    figures.push(("a start, until an instance is shown".into(), Unit::Millis, median(starts), None));

    let server = Server::start(serve);
    let pid = server.process.0.id();
    thread::sleep(IDLE);
    let before = measure::cpu_seconds(pid)?;
    thread::sleep(IDLE);
    let share = (measure::cpu_seconds(pid)? - before) / IDLE.as_secs_f64() * 100.0;
    figures.push(("idle share of a core".into(), Unit::Percent, share, None));
    figures.push(("idle peak memory".into(), Unit::Megabytes, measure::peak_megabytes(pid)?, None));

    let troubled = fleet::job_id(0);
    let problems = server.get(&format!("problems?instance={troubled}"));
    let counted: u64 =
        problems["problems"].as_array().into_iter().flatten().filter_map(|it| it["count"].as_u64()).sum();
    let restarts = &server.get(&format!("instances/{troubled}/timeline"))["restart_count"];
    ensure!(*restarts == fleet::restarts_in(days), "the timeline has {restarts} restarts");
    ensure!(
        counted == fleet::exceptions_in(days) + fleet::restarts_in(days),
        "the problems add up to {counted}"
    );
    Ok(figures)
}

fn compare(store: &str, by_age: &[Figures], report: &mut Report) {
    report.against("at 9 days");
    for ((name, unit, young, _), (.., old, most)) in by_age[0].iter().zip(&by_age[1]) {
        let work = format!("History, {store}, at 90 days: {name}");
        report.compare(&work, *unit, *old, Some(*young), most.map(|_| 0.5));
        if let Some(most) = most {
            report.within(&work, *unit, *old, *most);
        }
    }
}
