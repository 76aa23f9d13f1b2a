//! What each command does.

mod collect;
mod compare;
mod debug;
mod demo;
mod deploy;
mod doctor;
mod forget;
mod import;
mod listings;
mod logs;
mod patterns;
mod repair;
mod selecting;
mod serve;
mod table;
mod token;
mod words;

use std::{io::Write, process::ExitCode};

use anyhow::Result;

pub use words::printable;

use crate::cli::{self, Command};

pub async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Import(options) => return import::run(options).await,
        Command::Collect(options) => return collect::run(options).await,
        Command::Deploy(options) => return deploy::run(options).await,
        Command::Doctor(options) => return doctor::run(options).await,
        Command::Debug(options) => debug::run(options).await?,
        Command::Token(options) => token::run(options).await?,
        Command::Demo(options) => demo::run(options).await?,
        Command::Serve(options) => serve::run(*options).await?,
        Command::Logs(options) => logs::run(options).await?,
        Command::Patterns(options) => patterns::run(options).await?,
        Command::Compare(options) => compare::run(options).await?,
        Command::Instances(options) => listings::instances(options).await?,
        Command::Nodes(options) => listings::nodes(options).await?,
        Command::Sources(options) => listings::sources(options).await?,
        Command::Forget(options) => forget::run(options).await?,
        Command::Repair(options) => repair::run(options).await?,
        Command::Completions { shell } => {
            // The library would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut cli::definition(), "logvane", &mut script);
            std::io::stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
