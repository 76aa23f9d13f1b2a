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
    flume_table::Gateway,
    measure::{median_millis, megabytes_under},
    question::PAGE,
    report::{Report, Unit},
    stack::Stack,
    workload::{Generator, LOUDEST_NODE, LOUDEST_RUN, Shape},
};

const COMMITS: u64 = 300;
/// As a server commits each second and merges every ten.
const COMMITS_PER_MERGE: u64 = 10;
const WITHIN: Option<f64> = Some(1.0 / 1.5);

pub fn run(settings: &Settings, report: &mut Report) -> Result<()> {
    on_embedded(settings, report)?;
    on_hbase(settings, &Stack::start(settings.stack_port)?, report)
}

fn on_embedded(settings: &Settings, report: &mut Report) -> Result<()> {
    let folders = [TempDir::new()?, TempDir::new()?];
    let stores = [Store::embedded(folders[0].path())?, Store::embedded(folders[1].path())?];
    load(&stores[0], settings, 1)?;
    load(&stores[1], settings, COMMITS)?;
    compare_pages("Trickle over 5,000 nodes: 100 pages", &stores, report)?;
    let [bulk, size] = folders.each_ref().map(|folder| megabytes_under(folder.path()));
    report.compare("Trickle over 5,000 nodes: size", Unit::Megabytes, size, Some(bulk), WITHIN);
    Ok(())
}

fn on_hbase(settings: &Settings, stack: &Stack, report: &mut Report) -> Result<()> {
    let (tables, hbase) = (["bulk", "trickle"], stack.hbase());
    let stores = [Store::hbase(&hbase, tables[0], None)?, Store::hbase(&hbase, tables[1], None)?];
    load(&stores[0], settings, 1)?;
    load(&stores[1], settings, COMMITS)?;
    compare_pages("Trickle on HBase: 100 pages", &stores, report)?;
    let mut gateway = Gateway::connect(&hbase)?;
    tables.into_iter().try_for_each(|table| stack.command(&["compact", table]))?;
    // The files that a compaction replaced leave the table's folder when it is closed.
    tables.into_iter().try_for_each(|table| gateway.flush(table))?;
    compare_pages("Trickle on HBase, after a major compaction: 100 pages", &stores, report)?;
    let [bulk, size] = tables.map(|table| stack.table_megabytes(table));
    report.compare(
        "Trickle on HBase, after a major compaction: size",
        Unit::Megabytes,
        size,
        Some(bulk),
        WITHIN,
    );
    Ok(())
}

/// The bulk load's store comes first.
fn compare_pages(work: &str, [bulk, trickle]: &[Store; 2], report: &mut Report) -> Result<()> {
    let ((bulk_millis, bulk_page), (millis, page)) = (time_pages(bulk)?, time_pages(trickle)?);
    ensure!(page == bulk_page && !page.is_empty(), "the trickle's page differs from the bulk load's");
    report.against("bulk load");
    report.compare(work, Unit::Millis, millis, Some(bulk_millis), WITHIN);
    Ok(())
}

fn load(store: &Store, settings: &Settings, commits: u64) -> Result<()> {
    let (mut writer, source, records) = (Writer::new(store), SourceKind::Kafka.id(&0), settings.records / 4);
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
    Ok(())
}

fn time_pages(store: &Store) -> Result<(f64, Vec<Hit>)> {
    let directory = store.directory(&Owner::Run(LOUDEST_RUN.into()))?;
    let node =
        Search::of(vec![OwnerScope::of(&directory, |place| *place == Place::Node(LOUDEST_NODE.into()))]);
    let page = || store.page(&node, Order::Desc, None, PAGE);
    let millis = median_millis(|| Ok((0..100).try_for_each(|_| page().map(drop))?))?;
    Ok((millis, page()?.hits))
}
