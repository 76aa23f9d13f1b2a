//! The `logvane` binary: commands, configuration, HTTP routes and the wiring between them.
//!
//! It holds no domain logic. Commands and routes are thin doors to `logvane-service`.

mod cli;
mod commands;
mod door;
mod http;
mod record_text;
mod site;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use tracing_subscriber::EnvFilter;

#[tokio::main]
async fn main() -> ExitCode {
    let filter = EnvFilter::try_from_env("LOGVANE_LOG").unwrap_or_else(|_| "warn,logvane=info".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_ansi(io::stderr().is_terminal())
        .with_writer(io::stderr)
        .init();

    match async { commands::run(cli::parse()?).await }.await {
        Ok(code) => code,
        // The reader of the pipe has had enough, as `head` does.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
