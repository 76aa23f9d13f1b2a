# shellcheck shell=bash
# Building the jar. It is built from a copy, so that two stacks and a developer's own build never meet.

plugin_folder() {
  echo "$cache_dir/plugin-$(find "$plugin/pom.xml" "$plugin/src/main" -type f -exec cksum {} + |
    cut -d ' ' -f 1,2 | sort | fingerprint)"
}

plugin_jar() { echo "$(plugin_folder)/logvane-flink.jar"; }

# build_plugin OUTPUT SCRATCH
build_plugin() {
  say "building the jar"
  mkdir "$2/src"
  cp "$plugin/pom.xml" "$2/"
  cp -R "$plugin/src/main" "$2/src/"
  quietly "$2/maven.log" mvn --batch-mode --file "$2/pom.xml" package
  cp "$2/target/logvane-flink.jar" "$1/"
}

fetch_plugin() { cached "$(plugin_folder)" build_plugin; }
