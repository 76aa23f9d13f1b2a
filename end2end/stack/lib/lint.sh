# shellcheck shell=bash
# Compiling all Java with warnings as errors, the jobs against both versions of Flink.

lint() {
  local service cluster
  fetch_all
  lint_output=$(mktemp -d)
  trap 'rm -rf "$lint_output"' EXIT
  javac+=(-Werror)
  for service in kafka hbase flume; do compile "$lint_output" "" "$service" "$service"; done
  compile "$lint_output" "" recorder kafka
  compile "$lint_output" "" refusal kafka
  for cluster in east west; do build_jobs "$lint_output" "$lint_output" "$cluster"; done
}
