//! VictoriaLogs, run from a binary that the user built, on loopback.
//!
//! It is given records already parsed, is merged before it is measured or asked, and is timed by the
//! quickest way to put each question.

use std::{
    fs::File,
    io::{BufWriter, Write},
    net::TcpListener,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use logvane_model::{Owner, Place, Time};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    corpus::{Corpus, Logged},
    measure::{Ingest, cpu_seconds, median_millis, megabytes_under, peak_megabytes, wait_for},
    question::{Answer, PAGE, Question},
    support::Process,
    workload::{LOUDEST_NODE, LOUDEST_RUN},
};

pub struct VictoriaLogs {
    process: Process,
    url: String,
    agent: ureq::Agent,
    folder: TempDir,
}

impl VictoriaLogs {
    pub fn holding(binary: &Path, corpus: &Corpus) -> Result<(Self, Ingest)> {
        let folder = TempDir::new()?;
        let (lines, data) = (folder.path().join("records.jsonl"), folder.path().join("data"));
        write_json_lines(corpus, &lines)?;
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let child = Command::new(binary)
            .args(["-retentionPeriod=100y", "-futureRetention=100y", "-insert.maxLineSizeBytes=8MB"])
            .args([format!("-httpListenAddr={address}"), format!("-storageDataPath={}", data.display())])
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| format!("cannot run {}", binary.display()))?;
        let agent = ureq::Agent::config_builder().proxy(None).build().into();
        let peer = Self { process: Process(child), url: format!("http://{address}"), agent, folder };
        wait_for("VictoriaLogs", || Ok(peer.get("/health", &[]).is_ok()))?;
        let cost = peer.ingest(&lines, corpus.records)?;
        Ok((peer, cost))
    }

    fn ingest(&self, lines: &Path, records: u64) -> Result<Ingest> {
        let (pid, began) = (self.process.0.id(), Instant::now());
        let url = format!("{}/insert/jsonline?_stream_fields=instance,node", self.url);
        self.agent.post(url).content_type("application/stream+json").send(File::open(lines)?)?;
        self.get("/internal/force_flush", &[])?;
        let (seconds, cpu_seconds, peak_megabytes) =
            (began.elapsed().as_secs_f64(), cpu_seconds(pid)?, peak_megabytes(pid)?);

        // Its newest parts reach the disk within five seconds, and only then can they be merged.
        thread::sleep(Duration::from_secs(11));
        self.get("/internal/force_merge", &[])?;
        thread::sleep(Duration::from_secs(1));
        wait_for("its merge", || Ok(self.get("/metrics", &[])?.contains("vl_active_force_merges 0")))?;
        let stored =
            self.ask(&Question::CountsPerNode, "* | stats count() n", None)?.into_values().sum::<u64>();
        ensure!(stored == records, "VictoriaLogs has {stored} of {records} records");
        let disk_megabytes = megabytes_under(&self.folder.path().join("data"));
        Ok(Ingest { seconds, cpu_seconds, peak_megabytes, disk_megabytes })
    }

    /// Checks its answer to each way of asking, and returns the time of the quickest.
    pub fn time(&self, question: &Question, expected: &Answer) -> Result<f64> {
        let mut quickest = f64::INFINITY;
        for (query, limit) in ways_to_ask(question) {
            let answer = self.ask(question, &query, limit)?;
            ensure!(answer == *expected, "VictoriaLogs answered {query} with {answer:?}, not {expected:?}");
            quickest = quickest.min(median_millis(|| self.query(&query, limit).map(drop))?);
        }
        Ok(quickest)
    }

    fn ask(&self, question: &Question, query: &str, limit: Option<usize>) -> Result<Answer> {
        let mut answer = Answer::new();
        for line in self.query(query, limit)?.lines() {
            let row: Value = serde_json::from_str(line)?;
            let field = |name: &str| row[name].as_str().unwrap_or_default();
            let time = field("_time").parse().map_or(0, Time::millis);
            let (group, records) = match question {
                Question::Newest { .. } => (String::new(), 1),
                Question::CountsPerNode => {
                    (format!("{} {}", field("node"), field("level")), field("n").parse()?)
                }
                _ => (field("level").into(), field("n").parse()?),
            };
            *answer.entry((time, group)).or_default() += records;
        }
        answer.retain(|_, records| *records > 0);
        Ok(answer)
    }

    fn query(&self, query: &str, limit: Option<usize>) -> Result<String> {
        self.get("/select/logsql/query", &[("query", query), ("limit", &limit.unwrap_or(0).to_string())])
    }

    fn get(&self, path: &str, parameters: &[(&str, &str)]) -> Result<String> {
        let request = self.agent.get(format!("{}{path}", self.url)).query_pairs(parameters.iter().copied());
        Ok(request.call()?.body_mut().with_config().limit(u64::MAX).read_to_string()?)
    }
}

fn ways_to_ask(question: &Question) -> Vec<(String, Option<usize>)> {
    let instance = format!("{{instance={LOUDEST_RUN:?}}}");
    let counting = |filter: String| (format!("{filter} | stats count() n"), None);
    match question {
        Question::Newest { of_node, only_errors, text } => {
            let mut filter = if *of_node {
                format!("{{instance={LOUDEST_RUN:?},node={LOUDEST_NODE:?}}}")
            } else {
                "*".into()
            };
            filter.extend(only_errors.then_some(" level:=ERROR"));
            filter.extend(text.as_ref().map(|text| format!(" {text:?}")));
            vec![(format!("{filter} | sort by (_time desc) limit {PAGE}"), None), (filter, Some(PAGE))]
        }
        Question::Histogram { step_millis } => {
            vec![(format!("{instance} | stats by (_time:{step_millis}ms, level) count() n"), None)]
        }
        Question::CountsPerNode => vec![(format!("{instance} | stats by (node, level) count() n"), None)],
        Question::Count(regex) => vec![counting(format!("~{:?}", regex.as_str()))],
        Question::CountId(id) => vec![counting(format!("{:?}", id.as_str()))],
    }
}

/// The same fields as Logvane keeps.
fn write_json_lines(corpus: &Corpus, path: &Path) -> Result<()> {
    let (mut out, mut outcome) = (BufWriter::new(File::create(path)?), Ok(()));
    corpus.scan(|Logged { time, event, file }| {
        let (instance, node) = match (event.owner, event.place) {
            (Some(Owner::Run(run)), Place::Node(node)) => (run.into(), node),
            _ => (file.to_string_lossy(), ""),
        };
        let mut record = json!({
            "_time": time, "_msg": event.message, "instance": instance, "node": node,
            "level": event.site.level, "logger": event.site.logger, "line": event.site.line,
            "thread": event.origin.thread, "subtask": event.origin.subtask, "job": event.origin.job,
        });
        record
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|_, value| *value != "" && !value.is_null()));
        if outcome.is_ok() {
            outcome = out.write_all(format!("{record}\n").as_bytes());
        }
    })?;
    outcome?;
    Ok(out.into_inner()?.sync_all()?)
}
