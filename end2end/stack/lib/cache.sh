# shellcheck shell=bash
# Downloads and compiled classes, shared by every stack of this user.

# Third-party jars name missing jars in their manifests (path) and missing annotations (classfile).
javac=(javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8 -proc:none
  "-Xlint:all,-path,-classfile")

# A short name for the contents of some files, so that an edit leads to a new cache entry.
fingerprint() { cat "$@" | cksum | cut -d ' ' -f 1; }

# cached FOLDER BUILDER ARG...: unless FOLDER exists, `BUILDER OUTPUT SCRATCH ARG...` makes it.
# It appears by a rename, so one that exists is whole, even when two stacks race to make it.
cached() {
  local folder=$1 builder=$2 scratch
  shift 2
  [[ ! -d $folder ]] || return 0
  mkdir -p "$cache_dir/partial"
  find "$cache_dir/partial" -mindepth 1 -maxdepth 1 -mmin +360 -exec rm -rf {} +
  scratch=$(mktemp -d "$cache_dir/partial/XXXXXX")
  mkdir "$scratch/${folder##*/}"
  "$builder" "$scratch/${folder##*/}" "$scratch" "$@"
  mv "$scratch/${folder##*/}" "$cache_dir/" 2>/dev/null || [[ -d $folder ]] || die "cannot create $folder."
  rm -rf "$scratch"
}

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
  local log=$1
  shift
  "$@" >>"$log" 2>&1 </dev/null && return
  tail -n 30 "$log" >&2
  die "$1 failed. All of its output is in $log."
}

# download_jars OUTPUT SCRATCH SERVICE: what the service's pom.xml names, from Maven.
download_jars() {
  say "fetching $3"
  cp "$here/$3/pom.xml" "$2/"
  # Two SLF4J bindings would compete, and the services log through slf4j-simple.
  quietly "$2/maven.log" mvn --batch-mode --file "$2/pom.xml" dependency:copy-dependencies \
    -DincludeScope=runtime -DexcludeArtifactIds=slf4j-reload4j -DoutputDirectory="$1"
}

jars_of() { echo "$cache_dir/$1-$(fingerprint "$here/$1/pom.xml")"; }

classes_of() { echo "$cache_dir/$1-classes-$(fingerprint "$here/$1"/*.java)"; }

classpath_of() { echo "$(classes_of "$1"):$(jars_of "$1")/*"; }

# compile OUTPUT SCRATCH FOLDER SERVICE: the folder's Java files, against the service's jars.
compile() { "${javac[@]}" -cp "$(jars_of "$4")/*" -d "$1" "$here/$3"/*.java; }

fetch_service() {
  cached "$(jars_of "$1")" download_jars "$1"
  cached "$(classes_of "$1")" compile "$1" "$1"
}
