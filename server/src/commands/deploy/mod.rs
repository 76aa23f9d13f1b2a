//! `logvane deploy`: runs a command such as `flink run`, whose `main()` runs here and not in a cluster.
//!
//! The command's output and exit code pass through. Logvane being away never changes either.

mod client_log;
mod relay;
mod reporter;

use std::{
    os::unix::process::ExitStatusExt,
    process::{ExitCode, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use logvane_model::{Registration, ReportedError, ReportedOutcome, Time};
use logvane_parse::failure_in;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tokio::{
    process::Command,
    signal::unix::{SignalKind, signal},
};

use self::{client_log::ClientLog, relay::Relay, reporter::Reporter};
use super::words::printable;
use crate::cli::Deploy;

const REPORT_EVERY: Duration = Duration::from_millis(500);
/// A process that the command left running can keep its output open.
const LAST_OUTPUT_WAIT: Duration = Duration::from_secs(1);

pub async fn run(Deploy { run, pipeline, cluster, command, target }: Deploy) -> Result<ExitCode> {
    let stamp = Time::now().timestamp().strftime("%Y%m%d-%H%M%S").to_string();
    let run = run.unwrap_or_else(|| format!("run-{stamp}-{:04x}", rand::random::<u16>()));
    let mut client_log = ClientLog::of(&command[0], &format!("logvane-{stamp}-{}", std::process::id()));
    let mut reporter = Reporter::new(target, &run)?;
    reporter
        .register(Registration {
            pipeline,
            cluster,
            outcome: Some(ReportedOutcome::Started),
            ..Registration::default()
        })
        .await;

    // Ctrl-C reaches the command by itself, and it decides what happens then.
    let (_interrupted, mut terminated) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut launch = Command::new(&command[0]);
    launch
        .args(&command[1..])
        .env("LOGVANE_RUN", &run)
        .envs(client_log.variable())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = match launch.spawn().with_context(|| format!("cannot run {}", command[0].display())) {
        Ok(child) => child,
        Err(error) => {
            fail(&mut reporter, format!("{error:#}")).await;
            return Ok(ExitCode::from(127));
        }
    };
    let (mut out, mut err) = (
        Relay::start(child.stdout.take(), tokio::io::stdout()),
        Relay::start(child.stderr.take(), tokio::io::stderr()),
    );

    let mut status = None;
    let status = loop {
        let has_ended = status.is_some();
        if has_ended {
            let _ =
                tokio::time::timeout(LAST_OUTPUT_WAIT, async { (out.finish().await, err.finish().await) })
                    .await;
        }
        let texts =
            [("client", client_log.take_new()), ("stdout", out.take_new()), ("stderr", err.take_new())];
        reporter.forward(texts, has_ended).await;
        if let Some(status) = status {
            break status;
        }
        tokio::select! {
            ended = child.wait() => status = Some(ended?),
            _ = terminated.recv() => child.id().into_iter().try_for_each(|id| kill(Pid::from_raw(id as i32), Signal::SIGTERM))?,
            () = tokio::time::sleep(REPORT_EVERY) => {}
        }
    };

    if status.success() {
        reporter.link().into_iter().for_each(|link| eprintln!("Logvane: {link}"));
    } else {
        let errors = err.last_text();
        let trace = errors
            .rsplit("The program finished with the following exception:")
            .next()
            .unwrap_or_default()
            .trim();
        let output = out.last_text();
        // Flink's client prints what is wrong with its arguments to standard output, and then this.
        let refusal = output
            .split_once("Use the help option (-h or --help)")
            .and_then(|(before, _)| before.trim().lines().next_back());
        let last_line =
            refusal.or(trace.lines().next_back()).map_or(String::new(), |line| format!(": {line}"));
        let cause = if logvane_parse::has_stack(trace) {
            trace.into()
        } else {
            format!("The command ended with {status}{last_line}")
        };
        fail(&mut reporter, cause).await;
    }
    Ok(ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8))
}

async fn fail(reporter: &mut Reporter, cause: String) {
    let failure = failure_in(&cause);
    reporter
        .register(Registration { error: Some(ReportedError::Text(cause)), ..Registration::default() })
        .await;
    eprintln!("\nFailed: {}", printable(&failure.headline));
    let (frame, advice) = (
        failure.user_frame.map(|frame| format!("at {frame}")),
        failure.advice.map(|advice| advice.to_string()),
    );
    frame
        .into_iter()
        .chain(advice)
        .chain(reporter.link())
        .for_each(|line| eprintln!("        {}", printable(&line)));
}
