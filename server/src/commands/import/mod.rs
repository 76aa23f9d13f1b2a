//! `logvane import`.

mod inputs;
mod summary;

use std::process::ExitCode;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use logvane_ingest::{FileError, Import, ReadOptions};

use self::{inputs::Input, summary::Summary};
use super::words::printable;
use crate::{
    cli,
    client::{Client, IfNoStore},
};

pub async fn run(options: cli::Import) -> Result<ExitCode> {
    let reading = options.reading.checked()?;
    let inputs = inputs::find(&options.paths, options.target.store.folder().ok())?;
    let summary = Summary::new(
        Client::connect(&options.target, IfNoStore::Create).await?,
        options.target.store.masking.secrets(),
    );
    let summary = tokio::task::spawn_blocking(move || read_all(inputs, &reading, summary)).await??;
    summary.print(&options.target).await?;
    Ok(if summary.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A file that cannot be read is reported and the rest go on. A store that fails ends the import.
fn read_all(inputs: Vec<Input>, options: &ReadOptions, mut summary: Summary) -> Result<Summary> {
    let style = ProgressStyle::with_template("{bar:30} {bytes}/{total_bytes} {eta} left  {wide_msg}")?;
    let bar = ProgressBar::new(inputs.iter().map(|input| input.bytes).sum()).with_style(style);
    for input in inputs {
        let (name, start) = (printable(&input.shown()).into_owned(), bar.position());
        bar.set_message(name.clone());
        let on_progress = |read: u64| bar.set_position(start + read.min(input.bytes));
        let import = Import { destination: &summary, options, on_progress: &on_progress };
        let report =
            |kind: &str, text: &dyn std::fmt::Display| bar.suspend(|| eprintln!("{kind}: {name}: {text}"));
        match input.open().map_err(Into::into).and_then(|log| import.read(&log)) {
            Ok(outcome) => {
                outcome.warnings.iter().for_each(|warning| report("warning", warning));
                summary.add(outcome);
            }
            Err(FileError::Store(error)) => return Err(error.into()),
            Err(error @ FileError::NotText) if input.is_in_folder => report("skipped", &error),
            Err(error) => {
                report("error", &error);
                summary.failed += 1;
            }
        }
        bar.set_position(start + input.bytes);
    }
    bar.finish_and_clear();
    Ok(summary)
}
