//! `logvane forget`.

use std::{
    io::{self, IsTerminal},
    path,
};

use anyhow::{Result, bail};
use logvane_model::SourceInfo;
use logvane_operations as operations;

use super::words::{counted, printable};
use crate::{
    cli::Forget,
    client::{Client, IfNoStore},
};

pub async fn run(options: Forget) -> Result<()> {
    let client = Client::connect(&options.target, IfNoStore::Refuse).await?;
    let sources = match &options.source {
        Some(wanted) => sources_called(wanted, client.call(operations::sources()).await?)?,
        None => Vec::new(),
    };
    let forget = async |dry_run| {
        let mut records = 0;
        if let Some(id) = &options.instance {
            records += client.call(operations::forget_instance(id.clone(), dry_run)).await?.records;
        }
        for source in &sources {
            records += client.call(operations::forget_source(source.id.to_string(), dry_run)).await?.records;
        }
        anyhow::Ok(counted(records, "record"))
    };
    let what = match (&options.instance, &sources[..]) {
        (Some(id), _) => format!("instance {id}"),
        (None, [source]) => source.name.clone(),
        (None, several) => format!(
            "{} files that were read as {}",
            several.len(),
            options.source.clone().unwrap_or_default()
        ),
    };
    let what = printable(&what);
    if !options.yes {
        confirm(&format!("Remove {} of {what} for good?", forget(true).await?))?;
    }
    println!("Removed {} of {what}.", forget(false).await?);
    if options.target.store.hbase.is_some() {
        eprintln!(
            "They leave HBase's files with its next major compaction; major_compact in its shell starts one."
        );
    }
    Ok(())
}

/// A path stands for every file that was read under it, as happens when a log rotates.
fn sources_called(wanted: &str, mut sources: Vec<SourceInfo>) -> Result<Vec<SourceInfo>> {
    let absolute = path::absolute(wanted).unwrap_or_default().display().to_string();
    let names = [wanted, &absolute, &format!("http:{wanted}")];
    sources.retain(|source| source.id.to_string() == wanted || names.contains(&source.name.as_str()));
    if sources.is_empty() {
        bail!("no source is called `{wanted}`; `logvane sources` lists them");
    }
    Ok(sources)
}

fn confirm(question: &str) -> Result<()> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !io::stdin().is_terminal() {
        eprintln!();
    }
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        bail!("nothing was removed; answer y, or pass --yes");
    }
    Ok(())
}
