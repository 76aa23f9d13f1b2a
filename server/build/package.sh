#!/usr/bin/env bash
# Puts the built binary and jar into dist/logvane-VERSION.tar.gz, with what a user needs beside them.
set -euo pipefail
cd "$(dirname "$0")/../.."

logvane=target/release/logvane
name=logvane-$("$logvane" --version | cut -d ' ' -f 2)
folder=dist/$name
rm -rf "$folder"
mkdir -p "$folder"/{completions,licenses}

cp -R "$logvane" plugin/target/logvane-flink.jar LICENSE README*.md CHANGELOG.md docs "$folder/"
for shell in bash zsh fish; do "$logvane" completions "$shell" >"$folder/completions/logvane.$shell"; done

# Build dependencies count, since some of them bring the C libraries that are linked in.
tree=("${CARGO:-cargo}" tree --locked --edges no-dev --prefix none --no-dedupe --format '{p} {l}')
{ "${tree[@]}" && "${tree[@]}" -p logvane-app --features browser --target wasm32-unknown-unknown; } |
  grep -v '^logvane' | sort -u >"$folder/licenses/index.txt"
while read -r crate version _; do
  target=$PWD/$folder/licenses/$crate-${version#v}
  mkdir -p "$target"
  (cd "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${version#v}" &&
    find . -maxdepth 3 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
      -exec cp --parents {} "$target" \;)
done <"$folder/licenses/index.txt"

tar -C dist -czf "$folder.tar.gz" "$name"
rm -rf "$folder"
echo "Built $folder.tar.gz"
