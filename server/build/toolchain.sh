#!/usr/bin/env bash
# Makes sure of a Rust that is new enough and can build WebAssembly. Where the one on PATH will not
# do, it installs one in the user's cache folder, where the Makefile and build.rs look.
set -euo pipefail

oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$(dirname "$0")/../../Cargo.toml")
version=1.96.0
target=wasm32-unknown-unknown
home=${XDG_CACHE_HOME:-$HOME/.cache}/logvane/toolchain
PATH=$home/bin:$PATH

is_new_enough() {
  local found
  found=$(rustc --version 2>/dev/null | cut -d' ' -f2) && printf '%s\n' "$oldest" "$found" | sort -VC
}

is_ready() {
  hash -r
  is_new_enough && [[ -d $(rustc --print target-libdir --target "$target") ]]
}

from_rustup() {
  command -v rustup >/dev/null || return
  export RUSTUP_MAX_RETRIES=0 RUSTUP_DOWNLOAD_TIMEOUT=30
  if is_new_enough; then
    rustup target add "$target"
  else
    rustup toolchain install "$version" --target "$target" --no-self-update &&
      ln -sfn "$(rustup run "$version" rustc --print sysroot)" "$home"
  fi
}

from_conda_forge() {
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) || return
  rm -rf "$home"
  "$installer" create --yes --quiet --prefix "$home" --override-channels --channel conda-forge \
    "rust=$version" "rust-std-$target=$version" binaryen
}

if ! command -v cc >/dev/null || ! command -v c++ >/dev/null || ! command -v perl >/dev/null; then
  echo "Logvane needs Perl and a C and C++ compiler: apt install build-essential, or xcode-select --install." >&2
  exit 1
fi
is_ready && exit
echo "Installing Rust for WebAssembly, once." >&2
mkdir -p "$(dirname "$home")"
from_rustup && is_ready && exit
from_conda_forge && is_ready && exit
echo "Logvane needs Rust $oldest or later with the $target target. Install rustup (https://rustup.rs) or micromamba, and run this again." >&2
exit 1
