//! What is timed in Chromium, by the scripts in `end2end/bench`.

use std::{
    fs,
    io::stderr,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use serde::Deserialize;
use tempfile::{NamedTempFile, TempDir};

use crate::{
    Settings,
    report::{Report, Unit},
    support::Server,
};

#[derive(Deserialize)]
struct Figure {
    work: String,
    unit: Unit,
    ours: f64,
    flink: Option<f64>,
    times: Option<f64>,
    limit: Option<f64>,
}

/// The server must hold the generated workload. `store` starts the name of each row.
pub fn on_workload(server: &Server, store: &str, report: &mut Report) -> Result<()> {
    let mut npm = Command::new("npm");
    npm.env("BENCH_URL", &server.url);
    run(npm, "viewer", store, report)
}

pub fn beside_flink(settings: &Settings, report: &mut Report) -> Result<()> {
    let (folder, mut stack) = (TempDir::new()?, Command::new(end2end().join("stack/stack.sh")));
    stack.args(["run", "npm"]).env("LOGVANE_STACK_DIR", folder.path());
    stack
        .env("LOGVANE_STACK_PORT", settings.stack_port.to_string())
        .env("LOGVANE_BIN", env!("CARGO_BIN_EXE_logvane"));
    report.against("Flink's UI");
    run(stack, "flink", "", report)
}

fn end2end() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../end2end")
}

fn run(mut npm: Command, script: &str, prefix: &str, report: &mut Report) -> Result<()> {
    let figures = NamedTempFile::new()?;
    npm.arg("--prefix").arg(end2end()).args(["run", "bench", "--", &format!("{script}.spec")]);
    let succeeded = npm.env("BENCH_FIGURES", figures.path()).stdout(stderr()).status()?.success();
    for line in fs::read_to_string(&figures)?.lines() {
        let Figure { work, unit, ours, flink, times, limit } = serde_json::from_str(line)?;
        let work = format!("{prefix}{work}");
        if flink.is_some() {
            report.compare(&work, unit, ours, flink, times);
        }
        match limit {
            Some(limit) => report.within(&work, unit, ours, limit),
            None if flink.is_none() => report.state(&work, unit, ours),
            None => {}
        }
    }
    ensure!(succeeded, "the browser's part `{script}` failed");
    Ok(())
}
