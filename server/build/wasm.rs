//! Compiles `app` for the browser, and generates the script that loads it.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::{
    Build,
    toolchain::{self, TARGET},
};

const PROFILES: [&str; 4] = [
    // Unoptimised WebAssembly is so large that binding and loading it take longer than optimising it.
    "profile.wasm-dev.inherits='dev'",
    "profile.wasm-dev.opt-level='s'",
    "profile.wasm-dev.debug-assertions=false",
    // Stripping more would remove the section that tells wasm-bindgen and wasm-opt the target's features.
    "profile.wasm-release.strip='debuginfo'",
];

/// These are meant for the outer build. Clippy's wrapper would lint the app.
const OUTER_SETTINGS: [&str; 3] = ["RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS", "CARGO_BUILD_BUILD_DIR"];

/// Leptos then shares code among views, which saves a tenth of the size. These take the place of
/// the outer build's flags, which would break the app.
const FLAGS: &str = "--cfg=erase_components";

pub struct Bundle {
    pub script: Vec<u8>,
    pub module: Vec<u8>,
}

pub fn bundle(build: &Build) -> Result<Bundle> {
    let bound = build.out_dir.join("bound");
    Bindgen::new()
        .input_path(compile(build)?)
        .out_name("app")
        .web(true)?
        .typescript(false)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(&bound)
        .context("generating the WebAssembly bindings")?;
    let module = bound.join("app_bg.wasm");
    if build.is_release {
        shrink(&module);
    }
    Ok(Bundle { script: fs::read(bound.join("app.js"))?, module: fs::read(module)? })
}

fn compile(build: &Build) -> Result<PathBuf> {
    let toolchain = toolchain::find()?;
    let profile = if build.is_release { "wasm-release" } else { "wasm-dev" };
    // The outer build has locked its own folder. `OUT_DIR` is `<target>/<profile>/build/<package>/out`,
    // and a folder beside the profiles lets builds, tests and lints share one compilation.
    let target_dir = build.out_dir.ancestors().nth(4).unwrap_or(&build.out_dir).join("wasm");

    let mut cargo = Command::new(&toolchain.cargo);
    cargo
        .current_dir(&build.workspace)
        .env("RUSTC", &toolchain.rustc)
        .env("CARGO_ENCODED_RUSTFLAGS", FLAGS)
        .args(["rustc", "--package", "logvane-app", "--lib", "--crate-type", "cdylib"])
        .args(["--features", "browser", "--target", TARGET, "--profile", profile])
        .args(PROFILES.iter().flat_map(|setting| ["--config", setting]))
        .arg("--target-dir")
        .arg(&target_dir);
    let describes_this_package =
        |name: &str| name.starts_with("CARGO_CFG_") || name.starts_with("CARGO_FEATURE_");
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if OUTER_SETTINGS.contains(&name.as_str()) || describes_this_package(&name) {
            cargo.env_remove(name);
        }
    }
    ensure!(
        cargo.status().context("starting cargo")?.success(),
        "the dashboard does not compile for the browser"
    );
    Ok(target_dir.join(TARGET).join(profile).join("logvane_app.wasm"))
}

/// The site works without this, so a missing or outdated wasm-opt only earns a warning.
fn shrink(module: &Path) {
    let shrunk = module.with_extension("opt.wasm");
    let worked = toolchain::wasm_opt().is_some_and(|program| {
        let status = Command::new(program).arg("-Oz").arg(module).arg("-o").arg(&shrunk).status();
        status.is_ok_and(|status| status.success()) && fs::rename(&shrunk, module).is_ok()
    });
    if !worked {
        println!(
            "cargo::warning=wasm-opt is missing or failed, so the dashboard is larger; it comes with binaryen"
        );
    }
}
