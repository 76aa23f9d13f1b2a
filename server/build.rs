//! Builds the dashboard's WebAssembly and styles and embeds them, so that `cargo build` or
//! `cargo install` alone gives a binary that holds the whole site.

#[path = "build/embed.rs"]
mod embed;
#[path = "build/toolchain.rs"]
mod toolchain;
#[path = "build/wasm.rs"]
mod wasm;

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result, anyhow};

const INPUTS: [&str; 5] = ["app", "crates/model", "crates/operations", "style", "public"];

struct Build {
    workspace: PathBuf,
    out_dir: PathBuf,
    is_release: bool,
}

fn main() {
    if let Err(error) = build_site() {
        for line in format!("{error:#}").lines() {
            println!("cargo::error={line}");
        }
        std::process::exit(1);
    }
}

fn build_site() -> Result<()> {
    let build = Build {
        workspace: PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join(".."),
        out_dir: env::var("OUT_DIR")?.into(),
        is_release: env::var("PROFILE")? == "release",
    };
    for input in INPUTS {
        println!("cargo::rerun-if-changed=../{input}");
    }

    let options = grass::Options::default().style(grass::OutputStyle::Compressed);
    let styles = grass::from_path(build.workspace.join("style/main.scss"), &options)
        .map_err(|error| anyhow!("the styles do not compile: {error}"))?;
    let icon = fs::read(build.workspace.join("public/favicon.svg")).context("reading the favicon")?;
    let wasm::Bundle { script, module } = wasm::bundle(&build)?;

    let assets = [
        embed::Asset { constant: "SCRIPT", extension: "js", content_type: "text/javascript", bytes: script },
        embed::Asset { constant: "WASM", extension: "wasm", content_type: "application/wasm", bytes: module },
        embed::Asset { constant: "STYLES", extension: "css", content_type: "text/css", bytes: styles.into() },
        embed::Asset { constant: "ICON", extension: "svg", content_type: "image/svg+xml", bytes: icon },
    ];
    embed::write(&build, &assets)
}
