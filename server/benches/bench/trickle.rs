//! A slow trickle over many nodes, merged as it comes, beside a bulk load of the same records.
//!
//! It drives the store as a library, since hours of one-second commits cannot be waited for.

use std::time::Duration;

use anyhow::{Result, ensure};
use logvane_model::{Order, Owner, Place, Time};
use logvane_parse::Parser;
use logvane_store::{Hit, MergeRules, OwnerScope, Search, SourceKind, Store, Writer};
use tempfile::TempDir;

use crate::{
    Settings,
    measure::{median_millis, megabytes_under},
    question::PAGE,
    report::{Report, Unit},
    workload::{Generator, LOUDEST_NODE, LOUDEST_RUN, Shape},
};

const COMMITS: u64 = 300;
/// As a server commits each second and merges every ten.
const COMMITS_PER_MERGE: u64 = 10;
const WITHIN: Option<f64> = Some(1.0 / 1.5);

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    let (bulk_size, bulk_millis, bulk_page) = load(settings, 1)?;
    let (size, millis, page) = load(settings, COMMITS)?;
    ensure!(page == bulk_page && !page.is_empty(), "the trickle's page differs from the bulk load's");
    report.against("bulk load");
    report.compare("Trickle over 5,000 nodes: size", Unit::Megabytes, size, Some(bulk_size), WITHIN);
    report.compare("Trickle over 5,000 nodes: 100 pages", Unit::Millis, millis, Some(bulk_millis), WITHIN);
    Ok(())
}

fn load(settings: &Settings, commits: u64) -> Result<(f64, f64, Vec<Hit>)> {
    let (folder, records) = (TempDir::new()?, settings.records / 4);
    let store = Store::embedded(folder.path())?;
    let (mut writer, source) = (Writer::new(&store), SourceKind::Kafka.id(&0));
    let mut generator = Generator::new(Shape::ManyNodes, settings.seed)?;
    let mut parser = Parser::new(&logvane_parse::Settings::utc())?;
    let busy = MergeRules { grace: Duration::ZERO, ..MergeRules::default() };
    writer.begin(source, 0);
    for commit in 0..commits {
        for position in records * commit / commits..records * (commit + 1) / commits {
            let line = generator.line();
            writer.append(
                source,
                position,
                Time::from_millis(line.millis),
                &parser.parse(&line.to_string()),
            )?;
        }
        writer.commit(None)?;
        if commit % COMMITS_PER_MERGE == 0 {
            store.merge(&busy, || false)?;
        }
    }
    // One round joins, and the next deletes.
    (0..2).try_for_each(|_| store.merge(&MergeRules { quiet: Duration::ZERO, ..busy }, || false))?;
    ensure!(
        store.tally(&Search::of(store.everything()?), None, 0)?.total().total() == records,
        "records are missing"
    );

    let directory = store.directory(&Owner::Run(LOUDEST_RUN.into()))?;
    let node =
        Search::of(vec![OwnerScope::of(&directory, |place| *place == Place::Node(LOUDEST_NODE.into()))]);
    let page = || store.page(&node, Order::Desc, None, PAGE);
    let millis = median_millis(|| Ok((0..100).try_for_each(|_| page().map(drop))?))?;
    Ok((megabytes_under(folder.path()), millis, page()?.hits))
}
