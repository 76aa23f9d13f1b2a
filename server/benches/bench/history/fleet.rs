//! The logs of a fleet of jobs that have run for many days. The first job is in trouble all the time.

use std::collections::HashMap;

use anyhow::Result;
use logvane_model::{SourceId, Time};
use logvane_parse::Parser;
use logvane_store::{Source, SourceKind, Store, Writer};
use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::Settings;

const DAY: i64 = 86_400_000;
const NODES: u64 = 25;
/// A JobManager and the TaskManagers. Each of those is replaced once in so many days.
const PROCESSES: u64 = 12;
const PROCESS_DAYS: u64 = 7;
const LINES_A_DAY: u64 = 8;
/// The first job's, in 90 days.
const EXCEPTIONS: u64 = 300_000;
const RESTARTS: u64 = 5000;
const GRAPH_LOGGER: &str = "org.apache.flink.runtime.executiongraph.ExecutionGraph";

pub fn job_id(job: u64) -> String {
    format!("{:032x}", u128::from(job + 1) * 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced)
}

pub fn exceptions_in(days: u64) -> u64 {
    EXCEPTIONS * days / 90
}

pub fn restarts_in(days: u64) -> u64 {
    RESTARTS * days / 90
}

/// Writes `days` times 24 hours, up to a minute ago.
pub fn write(store: &Store, settings: &Settings, days: u64) -> Result<()> {
    let start = Time::now().millis() - 60_000 - days as i64 * DAY;
    for job in 0..settings.jobs {
        let mut log = JobLog {
            writer: Writer::new(store),
            parser: Parser::new(&logvane_parse::Settings::utc())?,
            random: StdRng::seed_from_u64(settings.seed + job),
            sources: HashMap::new(),
            job,
            id: job_id(job),
            day: 0,
        };
        let submitted = format!("Submitting job 'pipeline-{job}' ({}).", log.id);
        log.by_job_manager(start, "org.apache.flink.runtime.dispatcher.StandaloneDispatcher", &submitted)?;
        log.start_tasks(start + 1000, 0)?;
        for day in 0..days {
            log.day = day;
            log.ordinary_day(start + 10_000 + day as i64 * DAY)?;
            if job == 0 {
                log.troubles(start + 10_000 + day as i64 * DAY)?;
            }
        }
        log.writer.commit(None)?;
    }
    Ok(())
}

struct JobLog<'a> {
    writer: Writer<'a>,
    parser: Parser,
    random: StdRng,
    /// By process, with the next position.
    sources: HashMap<String, (SourceId, u64)>,
    job: u64,
    id: String,
    day: u64,
}

impl JobLog<'_> {
    fn ordinary_day(&mut self, start: i64) -> Result<()> {
        for number in 0..NODES * LINES_A_DAY {
            let time = start + (number as i64 * (DAY - 20_000)) / (NODES * LINES_A_DAY) as i64;
            let (order, millis) = (self.random.random::<u64>(), self.random.random_range(1..900));
            let (level, message) = match self.random.random_range(0..10) {
                0 => ("WARN", format!("Slow answer for order {order:016x}, took {millis} ms")),
                1..4 => ("INFO", format!("Flushed {millis} rows")),
                _ => ("INFO", format!("Processed order {order:016x} in {millis} ms")),
            };
            self.by_node(time, number % NODES, level, &message)?;
        }
        Ok(())
    }

    fn troubles(&mut self, start: i64) -> Result<()> {
        let spread = |numbers: std::ops::Range<u64>| {
            let count = (numbers.end - numbers.start) as i64;
            (0..).zip(numbers).map(move |(at, number)| (start + at * (DAY - 20_000) / count, number))
        };
        for (time, number) in spread(exceptions_in(self.day)..exceptions_in(self.day + 1)) {
            let trace = trace(["parse", "price", "route"][number as usize % 3], number);
            self.by_node(time, number % 5, "ERROR", &format!("Skipped order {number}\n{trace}"))?;
        }
        for (time, attempt) in spread(restarts_in(self.day)..restarts_in(self.day + 1)) {
            let trace = trace(["book", "settle"][attempt as usize / 7 % 2], attempt);
            let failed =
                format!("{} switched from RUNNING to FAILED on tm @ host.\n{trace}", self.task(7, attempt));
            self.by_job_manager(time, GRAPH_LOGGER, &failed)?;
            self.change_job(time + 20, "RUNNING to RESTARTING")?;
            for node in (0..NODES).filter(|node| *node != 7) {
                let cancelled = format!("{} switched from CANCELING to CANCELED.", self.task(node, attempt));
                self.by_job_manager(time + 50, GRAPH_LOGGER, &cancelled)?;
            }
            self.start_tasks(time + 1100, attempt + 1)?;
        }
        Ok(())
    }

    fn start_tasks(&mut self, time: i64, attempt: u64) -> Result<()> {
        self.change_job(time, if attempt == 0 { "CREATED to RUNNING" } else { "RESTARTING to RUNNING" })?;
        for (delay, step) in [(5, "CREATED to SCHEDULED"), (700, "INITIALIZING to RUNNING")] {
            for node in 0..NODES {
                let line = format!("{} switched from {step}.", self.task(node, attempt));
                self.by_job_manager(time + delay, GRAPH_LOGGER, &line)?;
            }
        }
        Ok(())
    }

    fn change_job(&mut self, time: i64, states: &str) -> Result<()> {
        let line = format!("Job pipeline-{} ({}) switched from state {states}.", self.job, self.id);
        self.by_job_manager(time, GRAPH_LOGGER, &line)
    }

    fn task(&self, node: u64, attempt: u64) -> String {
        format!(
            "step-{node} (1/1) ({}_{}_0_{attempt})",
            job_id(self.job + 1_000_000),
            job_id(node + 2_000_000)
        )
    }

    fn by_job_manager(&mut self, time: i64, logger: &str, message: &str) -> Result<()> {
        let line = format!("INFO  [dispatcher] [{}] {logger} [] - {message}", self.id);
        self.append(&format!("pipeline-{}-jobmanager", self.job), time, &line)
    }

    fn by_node(&mut self, time: i64, node: u64, level: &str, message: &str) -> Result<()> {
        let slot = node % (PROCESSES - 1);
        let process =
            format!("pipeline-{}-taskmanager-{slot}-{}", self.job, (self.day + slot) / PROCESS_DAYS);
        if !self.sources.contains_key(&process) {
            self.append(
                &process,
                time,
                "INFO  [main] [] org.apache.flink.runtime.taskexecutor.TaskExecutor [] - Starting",
            )?;
        }
        let line = format!("{level} [step-{node} (1/1)#0] [{}] com.acme.Step [] - {message}", self.id);
        self.append(&process, time, &line)
    }

    fn append(&mut self, process: &str, time: i64, line: &str) -> Result<()> {
        if !self.sources.contains_key(process) {
            let id = SourceKind::Pushed.id(&process);
            self.writer.introduce(Source { id, name: process.into(), first_seen: Time::from_millis(time) });
            self.writer.begin(id, 0);
            self.sources.insert(process.into(), (id, 0));
        }
        let Some((source, next)) = self.sources.get_mut(process) else { return Ok(()) };
        let text = format!("2020-01-01 00:00:00,000 {line}");
        self.writer.append(
            *source,
            *next,
            Time::from_millis(time),
            &self.parser.parse(&text).in_process(process),
        )?;
        *next += 1;
        Ok(())
    }
}

fn trace(method: &str, order: u64) -> String {
    let frames =
        "\n\tat org.apache.flink.streaming.runtime.tasks.StreamTask.processInput(StreamTask.java:638)"
            .repeat(12);
    format!(
        "java.lang.IllegalStateException: cannot {method} order {order}\n\tat com.acme.Step.{method}(Step.java:41){frames}"
    )
}
