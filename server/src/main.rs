//! The `logvane` binary: commands, configuration, HTTP routes and the wiring between them.
//!
//! It holds no domain logic. Commands and routes pass their requests on to `logvane-service`.

mod cli;
mod client;
mod commands;
mod http;
mod record_text;
mod site;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use tracing_subscriber::EnvFilter;

/// Store calls run on these threads, and more of them wait their turn. Each thread keeps memory of its
/// own, and tokio would start 512.
const BLOCKING_THREADS: usize = 64;

fn main() -> ExitCode {
    limit_allocator_arenas();
    let filter = EnvFilter::try_from_env("LOGVANE_LOG").unwrap_or_else(|_| "warn,logvane=info".into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_ansi(io::stderr().is_terminal())
        .with_writer(io::stderr)
        .init();

    match run() {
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

fn run() -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(BLOCKING_THREADS)
        .enable_all()
        .build()?;
    runtime.block_on(async { commands::run(cli::parse()?).await })
}

/// glibc makes up to eight arenas for each core, and memory that is freed in one is of no use to the others.
fn limit_allocator_arenas() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if std::env::var_os("MALLOC_ARENA_MAX").is_none() {
        let arenas = std::thread::available_parallelism().map_or(1, usize::from).max(4);
        // SAFETY: it takes two numbers, and no other thread runs yet.
        #[allow(unsafe_code)]
        unsafe {
            nix::libc::mallopt(nix::libc::M_ARENA_MAX, arenas as i32);
        }
    }
}
