//! `make bench`: times the release binary as users run it, beside its peers, after checking each
//! answer. `docs/performance.md` has the settings and the method.

mod browser;
mod collector;
mod corpus;
mod embedded;
mod features;
mod flume_table;
mod followers;
mod history;
mod kafka_to_hbase;
mod measure;
mod posts;
mod question;
mod report;
mod shapes;
mod stack;
#[path = "../../tests/support/mod.rs"]
mod support;
mod trickle;
mod victoria_logs;
mod workload;

use std::{env, path::PathBuf};

use anyhow::{Context, Result, bail};

use self::{corpus::Corpus, report::Report, workload::Shape};

pub struct Settings {
    pub records: u64,
    pub seed: u64,
    pub victoria_logs: Option<PathBuf>,
    pub fluent_bit: Option<PathBuf>,
    pub stack_port: u64,
    pub sending_minutes: u64,
    pub jobs: u64,
}

fn main() -> Result<()> {
    let number = |name, default| env::var(name).map_or(Ok(default), |text| text.parse()).context(name);
    let settings = Settings {
        records: number("BENCH_RECORDS", 2_000_000)?,
        seed: number("BENCH_SEED", 1)?,
        victoria_logs: env::var_os("BENCH_VICTORIA_LOGS").map(Into::into),
        fluent_bit: env::var_os("BENCH_FLUENT_BIT").map(Into::into),
        stack_port: number("BENCH_STACK_PORT", 23_000)?,
        jobs: number("BENCH_JOBS", 200)?,
        sending_minutes: number("BENCH_SENDING_MINUTES", 10)?,
    };
    let (corpus, usual_parts) = match env::var_os("BENCH_LOG") {
        Some(path) => (Corpus::real(path.as_ref())?, "embedded"),
        None => (
            Corpus::generated(Shape::Mixed, settings.seed, settings.records)?,
            "embedded,hbase,flink,shapes,trickle,collector,posts,history,history-hbase",
        ),
    };
    let mut report = Report::default();
    let outcome =
        env::var("BENCH_PARTS").unwrap_or(usual_parts.into()).split(',').try_for_each(|part| match part {
            "embedded" => embedded::run(&settings, &corpus, &mut report),
            "hbase" => kafka_to_hbase::run(&settings, &corpus, &mut report),
            "flink" => browser::beside_flink(&settings, &mut report),
            "shapes" => shapes::run(&settings, &corpus, &mut report),
            "trickle" => trickle::run(&settings, &mut report),
            "collector" => collector::run(&settings, &mut report),
            "posts" => posts::run(&settings, &corpus, &mut report),
            "history" => history::embedded(&settings, &mut report),
            "history-hbase" => history::on_hbase(&settings, &mut report),
            _ => bail!(
                "BENCH_PARTS has `{part}`; choose from embedded, hbase, flink, shapes, trickle, collector, posts, history and history-hbase"
            ),
        });
    println!("\n{} records, {:.1} MB\n\n{report}", corpus.records, corpus.bytes as f64 / 1e6);
    outcome
}
