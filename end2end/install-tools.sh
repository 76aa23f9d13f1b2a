#!/usr/bin/env bash
# Installs the Debian packages that `make stack` or `make test` still lacks.
set -euo pipefail

missing=()
need() {
  local package=$1 program
  for program in "${@:2}"; do
    command -v "$program" >/dev/null && return
  done
  missing+=("$package")
}

need default-jdk-headless javac
need maven mvn
need curl curl
need procps pgrep
python3 -c 'import pip' 2>/dev/null || missing+=(python3-pip)
if [[ ${1:-} == test ]]; then
  need npm npm
  need shellcheck shellcheck
  need chromium chromium chromium-browser google-chrome "${LOGVANE_CHROMIUM:-chromium}"
fi
((${#missing[@]} > 0)) || exit 0

if ! command -v apt-get >/dev/null; then
  echo "Please install these, by their Debian names: ${missing[*]}" >&2
  exit 1
fi
echo "Installing ${missing[*]}" >&2
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"
