//! The workloads that break designs, each beside the usual one.

use std::{process::Stdio, time::Instant};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::{
    Settings,
    corpus::Corpus,
    measure::{self, Ingest, median, median_millis, millis},
    question::{Question, call_route},
    report::{Report, Unit},
    support::{Process, Server, logvane},
    workload::Shape,
};

/// What counts as "the same", on a machine that does other things too.
const SAME: Option<f64> = Some(0.8);

struct Loaded {
    folder: TempDir,
    ingest: Ingest,
    /// In megabytes a second, since records differ in size.
    rate: f64,
    page_millis: f64,
    search_millis: f64,
}

pub fn run(settings: &Settings, corpus: &Corpus, report: &mut Report) -> Result<()> {
    ensure!(corpus.is_generated(), "this part takes no BENCH_LOG");
    let usual = load(corpus)?;
    report.against("usual");
    for (name, shape, records) in [
        ("One node", Shape::OneNode, settings.records),
        ("No templates", Shape::NoTemplates, settings.records),
        ("100 KB records", Shape::LargeRecords, settings.records.div_ceil(500)),
        ("Ten times the records", Shape::Mixed, settings.records * 10),
    ] {
        let loaded = load(&Corpus::generated(shape, settings.seed, records)?)?;
        let target = if shape == Shape::Mixed { SAME } else { None };
        let mut compare = |work, unit, ours, usual, target| {
            report.compare(&format!("{name}: {work}"), unit, ours, Some(usual), target);
        };
        compare("ingest", Unit::MegabytesPerSecond, loaded.rate, usual.rate, target);
        compare(
            "peak memory",
            Unit::Megabytes,
            loaded.ingest.peak_megabytes,
            usual.ingest.peak_megabytes,
            target,
        );
        compare("size", Unit::Megabytes, loaded.ingest.disk_megabytes, usual.ingest.disk_megabytes, None);
        compare("newest 200", Unit::Millis, loaded.page_millis, usual.page_millis, target);
        compare("substring", Unit::Millis, loaded.search_millis, usual.search_millis, None);
        if shape == Shape::Mixed {
            compare("start to first page", Unit::Millis, start_millis(&loaded)?, start_millis(&usual)?, None);
        }
    }
    query_during_ingest(settings, &usual, report)
}

fn load(corpus: &Corpus) -> Result<Loaded> {
    let folder = TempDir::new()?;
    let ingest = measure::import(&corpus.path, folder.path())?;
    let server = serve(&folder);
    ensure!(server.get("count")["count"] == corpus.records, "Logvane does not have every record");
    let (page, search) = (Question::newest(false), Question::Count(regex::Regex::new("SocketTimeout")?));
    let mut expected = Question::expected(&[&page, &search], corpus, true)?;
    // A page of large records ends early, at its limit in bytes.
    let records = server.get(&page.route()?)["records"].as_array().map_or(0, Vec::len) as u64;
    while records > 0 && corpus.bytes / corpus.records > 10_000 && expected[0].values().sum::<u64>() > records
    {
        let Some(mut oldest) = expected[0].first_entry() else { break };
        *oldest.get_mut() -= 1;
        expected[0].retain(|_, records| *records > 0);
    }
    let (page_millis, search_millis) =
        (page.time_logvane(&server, &expected[0])?, search.time_logvane(&server, &expected[1])?);
    Ok(Loaded {
        folder,
        rate: corpus.bytes as f64 / 1e6 / ingest.seconds,
        ingest,
        page_millis,
        search_millis,
    })
}

fn serve(folder: &TempDir) -> Server {
    Server::start(&["serve", "--data", &folder.path().display().to_string()])
}

fn start_millis(loaded: &Loaded) -> Result<f64> {
    let route = Question::newest(false).route()?;
    median_millis(|| call_route(&serve(&loaded.folder), &route))
}

/// Pages and whole-store searches take turns while another process imports into the same server.
fn query_during_ingest(settings: &Settings, usual: &Loaded, report: &mut Report) -> Result<()> {
    let more = Corpus::generated(Shape::Mixed, settings.seed + 1, settings.records)?;
    let (server, page) = (serve(&usual.folder), Question::newest(false).route()?);
    let (began, mut command) = (Instant::now(), logvane(&["import", "--server", &server.url]));
    let mut import = Process(command.arg(&more.path).stdout(Stdio::null()).spawn()?);
    let (mut pages, mut searches) = (Vec::new(), Vec::new());
    while import.0.try_wait()?.is_none() {
        pages.push(millis(|| call_route(&server, &page))?);
        searches.push(millis(|| call_route(&server, "count?q=SocketTimeout"))?);
    }
    let [rate, usual_rate] =
        [began.elapsed().as_secs_f64(), usual.ingest.seconds].map(|seconds| more.records as f64 / seconds);
    ensure!(server.get("count")["count"] == 2 * settings.records, "Logvane does not have every record");
    report.compare("Ingest under constant searches", Unit::PerSecond, rate, Some(usual_rate), None);
    report.compare("Newest 200 during ingest", Unit::Millis, median(pages), Some(usual.page_millis), None);
    report.compare(
        "Substring during ingest",
        Unit::Millis,
        median(searches),
        Some(usual.search_millis),
        None,
    );
    Ok(())
}
