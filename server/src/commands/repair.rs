//! `logvane repair`.

use std::{
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Result, bail};
use indicatif::HumanBytes;
use logvane_store::{
    StoreError,
    engine::{Embedded, Hbase},
    repair::{self, Finding},
};

use super::words::{counted, local_time, printable};
use crate::cli::{Repair, StoreChoice};

pub async fn run(Repair { folder, json, store }: Repair) -> Result<()> {
    let findings = tokio::task::spawn_blocking(move || mend(folder, &store)).await??;
    let mut out = io::stdout().lock();
    if !json && findings.len() == 1 {
        writeln!(out, "Nothing was damaged.")?;
    }
    for finding in &findings {
        let line = if json { serde_json::to_string(finding)? } else { printable(&describe(finding)).into() };
        writeln!(out, "{line}")?;
    }
    if !json && findings.iter().any(|it| matches!(it, Finding::Lost { .. } | Finding::Unreadable { .. })) {
        writeln!(out, "If you still have the log files, import them again to bring their records back.")?;
    }
    Ok(())
}

fn mend(folder: Option<PathBuf>, choice: &StoreChoice) -> Result<Vec<Finding>> {
    let mut folder = match (folder, choice.gateway()) {
        (Some(folder), _) => folder,
        (None, None) => choice.folder()?,
        (None, Some(gateway)) => {
            return Ok(repair::on(Arc::new(Hbase::open(Arc::new(gateway), &choice.hbase_table)?))?);
        }
    };
    // Errors name the folder inside the data folder, so that one will do too.
    if !Embedded::exists_in(&folder) && folder.ends_with(Embedded::SUBFOLDER) && folder.is_dir() {
        folder.pop();
    }
    if !Embedded::exists_in(&folder) {
        bail!("{} holds no store; name a data folder, or HBase with --hbase", folder.display());
    }
    match repair::embedded(&folder) {
        Err(StoreError::Locked(_)) => {
            bail!("another Logvane process has {} open; stop it first", folder.display())
        }
        findings => Ok(findings?),
    }
}

fn describe(finding: &Finding) -> String {
    match finding {
        Finding::IndexRebuilt { folder } => format!("Rebuilt the index in {}.", folder.display()),
        Finding::FileReplaced { file } => {
            format!("Replaced {}, which was missing or damaged.", file.display())
        }
        Finding::Unreadable { file, bytes } => format!(
            "Could not recover {} of {}. Nothing says what that held, so check your newest records, tokens and runs.",
            bytes.map_or("some or all".into(), |bytes| HumanBytes(bytes).to_string()),
            file.display()
        ),
        Finding::Lost { name, records, from, to, .. } => format!(
            "Could not recover {} of {name}, from {} to {}.",
            counted(*records, "record"),
            local_time(*from),
            local_time(*to)
        ),
        Finding::LostFacts { rows } => format!("Could not recover {} of the catalog.", counted(*rows, "row")),
        Finding::Relisted { rows } => format!("Wrote {} of the directory again.", counted(*rows, "row")),
        Finding::Kept { place } => {
            format!(
                "What was replaced is kept in {place}. Forgetting does not reach it, so delete it when you are done."
            )
        }
        Finding::Summary { records, lost: 0 } => format!("The store holds {}.", counted(*records, "record")),
        Finding::Summary { records, lost } => {
            format!(
                "The store holds {}, and has lost {}.",
                counted(*records, "record"),
                counted(*lost, "record")
            )
        }
    }
}
