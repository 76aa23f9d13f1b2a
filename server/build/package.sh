#!/usr/bin/env bash
# Puts the built binary and jar into dist/logvane-VERSION.tar.gz, with what a user needs beside them.
set -euo pipefail
cd "$(dirname "$0")/../.."

# For a crate that ships no text. Its manifest names its authors and its repository.
add_standard_text() {
  local crate=$1 license=$2 source=$3 target=$4
  cp "$source/Cargo.toml" "$target"
  case $license in
    *Apache-2.0*) cp LICENSE "$target/Apache-2.0.txt" ;;
    *MIT*) cp server/build/licenses/MIT.txt "$target" ;;
    *BSD-3-Clause*) cp server/build/licenses/BSD-3-Clause.txt "$target" ;;
    *0BSD*) ;; # It asks for no notice.
    *)
      echo "$crate ships no text of $license; add one to server/build/licenses/ and to package.sh" >&2
      return 1
      ;;
  esac
}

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
while read -r crate version license; do
  target=$PWD/$folder/licenses/$crate-${version#v}
  sources=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${version#v}")
  mkdir -p "$target"
  (cd "${sources[0]}" &&
    find . -maxdepth 3 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
      -exec cp --parents {} "$target" \;)
  [[ -n $(ls -A "$target") ]] || add_standard_text "$crate" "$license" "${sources[0]}" "$target"
done <"$folder/licenses/index.txt"

tar -C dist -czf "$folder.tar.gz" "$name"
rm -rf "$folder"
echo "Built $folder.tar.gz"
