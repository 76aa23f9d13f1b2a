//! The collector beside Fluent Bit, on one Docker file with stack traces, and with many idle files.
//!
//! Both follow the file, unwrap and merge its lines, and print each event as JSON into a file.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Read, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use logvane_model::Time;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    Settings,
    measure::{cpu_seconds, median, peak_megabytes, wait_for},
    report::{Report, Unit},
    support::{Process, logvane},
};

const ROUNDS: usize = 3;
const TRACE_EVERY: u64 = 50;
const FRAMES: u64 = 12;
const IDLE_FILES: u64 = 1000;
const IDLE_FOR: Duration = Duration::from_secs(30);

/// Its stock parser for Docker, and a rule that keeps a trace with its header.
const FLUENT_BIT_PARSERS: &str = r#"[PARSER]
    Name docker
    Format json
    Time_Key time
    Time_Format %Y-%m-%dT%H:%M:%S.%L
[MULTILINE_PARSER]
    name flink
    type regex
    flush_timeout 30000
    rule "start_state" "/^\d{4}-/" "more"
    rule "more" "/^[^\d]/" "more"
"#;

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let (folder, events) = (TempDir::new()?, settings.records / 2);
    let log = folder.path().join("shop-json.log");
    // One more, so that no timer has to end the last one that counts.
    write_log(&log, events + 1)?;
    let ours = measure(logvane(&["collect", "--stdout"]).arg(&log), "message", events, folder.path())?;
    let theirs = settings
        .fluent_bit
        .as_ref()
        .map(|binary| measure(&mut fluent_bit(binary, &log)?, "log", events, folder.path()));
    let theirs = theirs.transpose()?;
    report.against("Fluent Bit");
    report.compare(
        "Collect Docker JSON",
        Unit::PerCpuSecond,
        ours.0,
        theirs.map(|theirs| theirs.0),
        Some(5.0),
    );
    report.compare("Collect, peak memory", Unit::Megabytes, ours.1, theirs.map(|theirs| theirs.1), Some(1.0));
    report.state("Collect 1,000 idle containers, CPU each second", Unit::Millis, idle_millis()?);
    Ok(())
}

fn message(number: u64) -> String {
    let mut text =
        format!("Booked order {number} for customer {} in {} ms", number * 7919 % 100_000, number % 97);
    if number.is_multiple_of(TRACE_EVERY) {
        text += "\njava.net.SocketTimeoutException: Read timed out";
        text.extend((0..FRAMES).map(|at| {
            format!("\n\tat com.acme.orders.risk.RiskClient.step{at}(RiskClient.java:{})", 40 + at)
        }));
    }
    text
}

fn write_log(path: &Path, events: u64) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for number in 0..events {
        let time = Time::from_millis(1_798_884_000_000 + number as i64).to_string();
        let time = time.trim_end_matches('Z');
        let level = if number.is_multiple_of(TRACE_EVERY) { "ERROR" } else { "INFO" };
        let (stamp, logger) = (time.replace('T', " ").replace('.', ","), "com.acme.orders.BookOrder");
        for line in
            format!("{stamp} {level:<5} {logger:<60} [] - {}\n", message(number)).split_inclusive('\n')
        {
            let text = json!(line).to_string().replace("\\t", "\\u0009");
            writeln!(file, r#"{{"log":{text},"stream":"stdout","time":"{time}123456Z"}}"#)?;
        }
    }
    Ok(file.flush()?)
}

fn fluent_bit(binary: &Path, log: &Path) -> Result<Command> {
    let parsers = log.with_file_name("parsers.conf");
    fs::write(&parsers, FLUENT_BIT_PARSERS)?;
    let mut command = Command::new(binary);
    command.args(["-q", "-f", "0.25", "-R"]).arg(parsers);
    command.args([
        "-i",
        "tail",
        "-p",
        &format!("path={}", log.display()),
        "-p",
        "read_from_head=on",
        "-p",
        "parser=docker",
    ]);
    command.args([
        "-F",
        "multiline",
        "-m",
        "*",
        "-p",
        "multiline.key_content=log",
        "-p",
        "multiline.parser=flink",
    ]);
    // With its defaults it drops events when its buffer fills, and its timer splits traces.
    command.args(["-p", "emitter_mem_buf_limit=256M", "-p", "flush_ms=30000"]);
    command.args(["-o", "stdout", "-m", "*", "-p", "format=json_lines"]);
    Ok(command)
}

/// The medians of events per CPU-second and of peak megabytes. `field` holds an event's text.
fn measure(command: &mut Command, field: &str, events: u64, folder: &Path) -> Result<(f64, f64)> {
    let (printed, mut rates, mut peaks) = (folder.join("printed.jsonl"), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let process = print_all(command, &printed, events)?;
        let (cpu, peak) = (cpu_seconds(process.0.id())?, peak_megabytes(process.0.id())?);
        for (number, line) in (0..events).zip(BufReader::new(File::open(&printed)?).lines()) {
            let event: Value = serde_json::from_str(&line?)?;
            let is_whole =
                event[field].as_str().is_some_and(|text| text.trim_end().ends_with(&message(number)));
            ensure!(is_whole, "{:?} printed {event} as event {number}", command.get_program());
        }
        rates.push(events as f64 / cpu);
        peaks.push(peak);
    }
    Ok((median(rates), median(peaks)))
}

/// Leaves it running.
fn print_all(command: &mut Command, printed: &Path, events: u64) -> Result<Process> {
    let child = command.stdout(File::create(printed)?).stderr(Stdio::null()).spawn();
    let mut process = Process(child.with_context(|| format!("cannot run {:?}", command.get_program()))?);
    let (mut file, mut lines, mut news) = (File::open(printed)?, 0, Vec::new());
    wait_for("every event to be printed", || {
        ensure!(process.0.try_wait()?.is_none(), "{:?} has ended", command.get_program());
        news.clear();
        file.read_to_end(&mut news)?;
        lines += news.iter().filter(|byte| **byte == b'\n').count() as u64;
        Ok(lines >= events)
    })?;
    Ok(process)
}

/// Each file has a folder of its own, as under Docker.
fn idle_millis() -> Result<f64> {
    let folder = TempDir::new()?;
    let containers = folder.path().join("containers");
    for number in 0..IDLE_FILES {
        let container = containers.join(format!("{number:064}"));
        fs::create_dir_all(&container)?;
        write_log(&container.join(format!("{number:064}-json.log")), 2)?;
    }
    let mut command = logvane(&["collect", "--stdout"]);
    let process = print_all(command.arg(&containers), &folder.path().join("printed.jsonl"), 2 * IDLE_FILES)?;
    // A file counts as idle once it has been quiet this long.
    thread::sleep(IDLE_FOR);
    let before = cpu_seconds(process.0.id())?;
    thread::sleep(IDLE_FOR);
    Ok((cpu_seconds(process.0.id())? - before) * 1e3 / IDLE_FOR.as_secs_f64())
}
