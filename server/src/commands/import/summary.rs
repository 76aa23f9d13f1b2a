//! What an import found, and where to look at it.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
    sync::Mutex,
};

use anyhow::Result;
use indicatif::HumanCount;
use logvane_model::{FileOutcome, Owner, SourceId, Time};
use logvane_operations as operations;
use logvane_parse::Secrets;
use logvane_store::{Batch, Contents, Destination, FileCheckpoint, LeftOut};

use crate::{
    cli::StoreOrServer,
    client::Client,
    commands::words::{counted, local_time, printable},
};

const LISTED_INSTANCES: usize = 10;

/// Notes what passes through it on the way to the store.
pub struct Summary {
    client: Client,
    secrets: Secrets,
    imported: Mutex<Imported>,
    outcomes: Vec<FileOutcome>,
    pub failed: u64,
}

#[derive(Clone, Default)]
struct Imported {
    /// Of runs, jobs and execution graphs.
    ids: BTreeSet<String>,
    times: Option<(Time, Time)>,
    repeated: u64,
}

impl Summary {
    pub fn new(client: Client, secrets: Secrets) -> Self {
        Self { client, secrets, imported: Mutex::default(), outcomes: Vec::new(), failed: 0 }
    }

    pub fn add(&mut self, outcome: FileOutcome) {
        self.outcomes.push(outcome);
    }

    pub async fn print(&self, target: &StoreOrServer) -> Result<()> {
        let (mut lines, files) = (Vec::new(), self.outcomes.len() as u64);
        let records: u64 = self.outcomes.iter().map(|outcome| outcome.records).sum();
        let unchanged = self.outcomes.iter().filter(|outcome| outcome.records == 0).count() as u64;
        lines.push(format!("Added {} from {}.", counted(records, "record"), counted(files, "file")));
        let mut detail = |label: &str, text: String| lines.push(format!("  {label:<11}{text}"));
        if unchanged > 0 {
            detail("Unchanged", format!("{} had nothing new", counted(unchanged, "file")));
        }
        if self.failed > 0 {
            detail("Failed", format!("{} could not be read", counted(self.failed, "file")));
        }
        let imported = self.imported.lock().map(|imported| imported.clone()).unwrap_or_default();
        if imported.repeated > 0 {
            detail(
                "Repeated",
                format!("{} had come from the process itself", counted(imported.repeated, "record")),
            );
        }
        if let Some((first, last)) = imported.times.filter(|_| records > 0) {
            let layouts = self.layouts();
            if !layouts.is_empty() {
                detail("Layouts", layouts);
            }
            detail("Times", format!("{} to {}", local_time(first), local_time(last)));
        }
        for (index, instance) in self.instances(&imported.ids).await.into_iter().enumerate() {
            detail(if index == 0 { "Instances" } else { "" }, instance);
        }
        if files > 0 {
            let store =
                target.server.as_ref().map_or(target.store.as_flag(), |url| format!(" --server {url}"));
            lines.push(format!("Search:    logvane logs 'level:>=warn'{store}"));
            lines.push(match self.client.url() {
                Some(url) => format!("Dashboard: {url}/"),
                None => format!("Dashboard: logvane serve{store}"),
            });
        }
        Ok(writeln!(io::stdout(), "{}", lines.join("\n"))?)
    }

    fn layouts(&self) -> String {
        let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
        for outcome in &self.outcomes {
            for (name, count) in &outcome.layouts {
                *counts.entry(name).or_default() += count;
            }
            *counts.entry("plain").or_default() += outcome.unparsed;
        }
        let mut parts = Vec::new();
        for (name, count) in counts {
            if count > 0 {
                parts.push(format!("{name} {}", HumanCount(count)));
            }
        }
        parts.join(", ")
    }

    /// Several of the ids can be one instance's.
    async fn instances(&self, ids: &BTreeSet<String>) -> Vec<String> {
        let mut instances = BTreeSet::new();
        for id in ids {
            if let Ok(view) = self.client.call(operations::instance(id.clone())).await {
                instances.insert((view.instance.pipeline.unwrap_or_default(), view.instance.id));
            }
            if instances.len() > LISTED_INSTANCES {
                break;
            }
        }
        let more =
            (instances.len() > LISTED_INSTANCES).then(|| "and more; `logvane instances` lists all".into());
        let line = |(pipeline, id)| printable(format!("{id}  {pipeline}").trim_end()).into_owned();
        instances.into_iter().take(LISTED_INSTANCES).map(line).chain(more).collect()
    }
}

impl Destination for Summary {
    fn store(&self, batch: Batch) -> logvane_store::Result<LeftOut> {
        if let Ok(mut imported) = self.imported.lock() {
            for (owner, times) in batch.contents() {
                if let Owner::Run(id) | Owner::Job { id, .. } | Owner::Graph(id) = owner {
                    imported.ids.insert(id.clone());
                }
                let (first, last) = imported.times.unwrap_or((*times.start(), *times.end()));
                imported.times = Some((first.min(*times.start()), last.max(*times.end())));
            }
        }
        let left_out = self.client.store(batch)?;
        if let Ok(mut imported) = self.imported.lock() {
            imported.repeated += left_out.repeated;
        }
        Ok(left_out)
    }

    fn checkpoints(&self, fingerprint: u64) -> logvane_store::Result<Vec<FileCheckpoint>> {
        self.client.checkpoints(fingerprint)
    }

    fn forget(&self, source: SourceId) -> logvane_store::Result<()> {
        self.client.forget(source)
    }

    fn holds(&self, contents: &Contents) -> logvane_store::Result<bool> {
        self.client.holds(contents)
    }

    fn secrets(&self) -> Secrets {
        self.secrets
    }
}
