//! The embedded store beside VictoriaLogs: ingest, size and queries.

use anyhow::{Context, Result, ensure};
use regex::Regex;
use tempfile::TempDir;

use crate::{
    Settings,
    corpus::Corpus,
    features,
    measure::{self, Ingest, median_millis},
    question::{Question, middle_id},
    report::{Report, Unit},
    support::{Server, logvane},
    victoria_logs::VictoriaLogs,
    workload::{LOUDEST_NODE, LOUDEST_RUN},
};

pub fn run(settings: &Settings, corpus: &Corpus, report: &mut Report) -> Result<()> {
    let folder = TempDir::new()?;
    let ours = measure::import(&corpus.path, folder.path())?;
    let peer =
        settings.victoria_logs.as_deref().map(|binary| VictoriaLogs::holding(binary, corpus)).transpose()?;
    report.against("VictoriaLogs");
    let mut compare = |work, unit, figure: &dyn Fn(&Ingest) -> f64, target| {
        report.compare(work, unit, figure(&ours), peer.as_ref().map(|(_, theirs)| figure(theirs)), target);
    };
    let records = corpus.records as f64;
    compare("Ingest", Unit::PerSecond, &|cost| records / cost.seconds, None);
    compare(
        "Ingest, by CPU time",
        Unit::PerCpuSecond,
        &|cost| records / cost.cpu_seconds,
        corpus.is_generated().then_some(4.0),
    );
    compare("Ingest, peak memory", Unit::Megabytes, &|cost| cost.peak_megabytes, Some(1.0));
    let share = if corpus.is_generated() { 0.5 } else { 0.65 };
    compare("Size on disk", Unit::Megabytes, &|cost| cost.disk_megabytes, Some(1.0 / share));

    let data = folder.path().display().to_string();
    let mut server = Server::start(&["serve", "--data", &data]);
    ensure!(server.get("count")["count"] == corpus.records, "Logvane does not have every record");
    let rows = questions(corpus, &server)?;
    let asked: Vec<_> = rows.iter().map(|(_, question, _)| question).collect();
    let expected = Question::expected(&asked, corpus, true)?;
    let expected_of_peer =
        if peer.is_some() { Question::expected(&asked, corpus, false)? } else { Vec::new() };
    for (index, (work, question, target)) in rows.iter().enumerate() {
        let ours = question.time_logvane(&server, &expected[index])?;
        let theirs =
            peer.as_ref().map(|(peer, _)| peer.time(question, &expected_of_peer[index])).transpose()?;
        // The targets are set for the generated workload.
        report.compare(work, Unit::Millis, ours, theirs, corpus.is_generated().then_some(*target));
    }
    if !corpus.is_generated() {
        return Ok(());
    }

    ensure!(server.process.stop(), "the server did not stop cleanly");
    let command = median_millis(|| {
        let output = logvane(&["logs", "--data", &data, "--instance", LOUDEST_RUN, "--node", LOUDEST_NODE])
            .output()?;
        ensure!(output.status.success(), "logvane logs failed");
        Ok(())
    });
    report.state("A node's newest 200, by the CLI with no server", Unit::Millis, command?);
    drop(peer);
    features::run(&Server::start(&["serve", "--data", &data]), "Embedded, ", report)
}

fn questions(corpus: &Corpus, server: &Server) -> Result<Vec<(&'static str, Question, f64)>> {
    let count = |source| Regex::new(source).map(Question::Count);
    let mut rows = if corpus.is_generated() {
        let histogram = server.get(&format!("histogram?instance={LOUDEST_RUN}"));
        let step_millis = histogram["step_ms"].as_i64().context("the histogram has no step")?;
        vec![
            ("A node's newest 200", Question::newest(false), 5.0),
            ("A node's newest errors", Question::newest(true), 5.0),
            ("An instance's histogram", Question::Histogram { step_millis }, 5.0),
            ("Counts per node", Question::CountsPerNode, 5.0),
            ("Substring, over everything", count("SocketTimeout")?, 3.0),
            ("Chinese phrase, over everything", count("已支付")?, 3.0),
            ("Regex, over everything", count(r"took 8\d+ ms")?, 2.0),
        ]
    } else {
        let newest = |only_errors| Question::Newest { of_node: false, only_errors, text: None };
        vec![
            ("Newest 200", newest(false), 5.0),
            ("Newest errors", newest(true), 5.0),
            ("Substring, over everything", count("xception")?, 3.0),
            ("Regex, over everything", count(r"\d+ ms")?, 2.0),
        ]
    };
    if let Some(id) = middle_id(corpus)? {
        rows.push(("One whole id, over everything", Question::CountId(Regex::new(&id)?), 0.2));
    }
    Ok(rows)
}
