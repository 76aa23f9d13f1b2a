//! `logvane compare`.

use std::io::{self, Write};

use anyhow::Result;
use logvane_model::{BUILD_NODE, Change, NodeChanges, SetupChange, SetupChanges, SetupKind, Trend};
use logvane_operations as operations;
use serde::Serialize;

use super::{table::print, words::printable};
use crate::{
    cli::Compare,
    client::{Client, IfNoStore},
};

#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<&'a str>,
    #[serde(flatten)]
    change: &'a Change,
}

#[derive(Serialize)]
struct SetupRow<'a> {
    setup: &'a SetupChange,
}

pub async fn run(Compare { instance, other, listing }: Compare) -> Result<()> {
    let client = Client::connect(&listing.target, IfNoStore::Refuse).await?;
    let comparison = client.call(operations::compare(instance, Some(other))).await?;
    comparison.notices.iter().for_each(|notice| eprintln!("note: {}", printable(&notice.to_string())));
    if comparison.at_least {
        eprintln!(
            "note: counts stopped at a limit, so a change may be missed, and something rare may only seem new or gone"
        );
    }
    let unlisted: usize = comparison.nodes.iter().map(|node| node.unlisted).sum();
    if unlisted > 0 {
        eprintln!("note: {unlisted} lesser changes are left out; `logvane patterns` lists a node's patterns");
    }
    print_setup(&comparison.setup, listing.json)?;
    let rows: Vec<_> = comparison.nodes.iter().flat_map(rows_of).collect();
    if rows.is_empty() && !comparison.at_least && comparison.notices.is_empty() {
        eprintln!(
            "note: no pattern or problem is new, gone, or four times as frequent in one of them; \
             numbers, ids and names are not compared"
        );
    }
    print(
        &rows,
        listing.json,
        ["NODE", "CHANGE", "FIRST", "SECOND", "KIND", "TEXT"],
        |Row { node, change }| {
            let trend = match change.trend {
                Trend::New => "new",
                Trend::More => "more",
                Trend::Gone => "gone",
                Trend::Less => "less",
            };
            let kind =
                if change.is_problem { Some("problem") } else { change.level.map(|level| level.name()) };
            let [first, second] = change.counts.map(|count| Some(count.to_string()));
            [
                node.map(Into::into),
                Some(trend.into()),
                first,
                second,
                kind.map(Into::into),
                Some(change.text.clone()),
            ]
        },
    )
}

/// With `--json` each is an object with the one key `setup`, which no row about the logs has.
fn print_setup(setup: &SetupChanges, as_json: bool) -> Result<()> {
    for (is_known, part) in [(setup.has_settings, "configuration"), (setup.has_plans, "plan")] {
        if !is_known {
            eprintln!(
                "note: the {part} of one of them is not known; watch its cluster, or import its JobManager's log"
            );
        }
    }
    if setup.unlisted > 0 {
        eprintln!("note: {} more changes to the setup are left out", setup.unlisted);
    }
    if setup.changes.is_empty() {
        return Ok(());
    }
    let rows = Vec::from_iter(setup.changes.iter().map(|setup| SetupRow { setup }));
    print(&rows, as_json, ["SETUP", "NAME", "FIRST", "SECOND"], |SetupRow { setup }| {
        let kind = match setup.kind {
            SetupKind::Operator => "operator",
            SetupKind::Connection => "connection",
            SetupKind::Parallelism => "parallelism",
            SetupKind::Setting => "setting",
        };
        let blank = if setup.kind == SetupKind::Setting { "\"\"" } else { "present" };
        let [first, second] =
            setup.values.clone().map(|it| it.map(|it| if it.is_empty() { blank.into() } else { it }));
        [Some(kind.into()), Some(setup.name.clone()), first, second]
    })?;
    if !as_json {
        writeln!(io::stdout())?;
    }
    Ok(())
}

fn rows_of(node: &NodeChanges) -> impl Iterator<Item = Row<'_>> {
    let is_build = node.ids[0].as_deref() == Some(BUILD_NODE);
    let name = node.name.as_deref().or(is_build.then_some("job construction"));
    node.changes.iter().map(move |change| Row { node: name, change })
}
