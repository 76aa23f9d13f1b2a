//! Finds a Rust toolchain that can build WebAssembly. Nothing is downloaded.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, bail};

pub const TARGET: &str = "wasm32-unknown-unknown";

pub struct Toolchain {
    pub cargo: OsString,
    pub rustc: OsString,
}

/// The toolchain of this build if it has the target, else the one that `make toolchain` installs.
pub fn find() -> Result<Toolchain> {
    let tool = |variable, name: &str| env::var_os(variable).unwrap_or_else(|| name.into());
    let current = Toolchain { cargo: tool("CARGO", "cargo"), rustc: tool("RUSTC", "rustc") };
    let cached = cached_tools()
        .map(|bin| Toolchain { cargo: bin.join("cargo").into(), rustc: bin.join("rustc").into() });
    match [Some(current), cached].into_iter().flatten().find(has_target) {
        Some(toolchain) => Ok(toolchain),
        None => bail!(
            "the dashboard needs Rust's {TARGET} target, which is not installed\n\
             run `make toolchain`, or `rustup target add {TARGET}`, and build again"
        ),
    }
}

pub fn wasm_opt() -> Option<PathBuf> {
    let runs = |program: &PathBuf| {
        Command::new(program).arg("--version").output().is_ok_and(|it| it.status.success())
    };
    [cached_tools().map(|bin| bin.join("wasm-opt")), Some("wasm-opt".into())].into_iter().flatten().find(runs)
}

fn cached_tools() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("logvane/toolchain/bin"))
}

fn has_target(toolchain: &Toolchain) -> bool {
    let asked =
        Command::new(&toolchain.rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    asked.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir())
}
