#!/usr/bin/env bash
# Real Kafka, HBase, Flume and four Flink clusters on loopback, without Docker.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source "$here/lib/settings.sh"
source "$here/lib/cache.sh"
source "$here/lib/process.sh"
source "$here/lib/kafka.sh"
source "$here/lib/hbase.sh"
source "$here/lib/flume.sh"
source "$here/lib/plugin.sh"
source "$here/lib/flink.sh"
source "$here/lib/jobs.sh"
source "$here/lib/yarn.sh"
source "$here/lib/record.sh"
source "$here/lib/trials.sh"
source "$here/lib/stories.sh"
source "$here/lib/lint.sh"
source "$here/lib/lifecycle.sh"

usage() {
  cat <<USAGE
Usage: stack.sh COMMAND

  fetch                      download everything now rather than on first need
  start SERVICE...           start kafka, hbase, flink, flink-jar, flume, gateways, history or yarn
  stop [SERVICE...]          stop some services, or all
  clean                      stop everything and delete its data and logs
  env                        print the addresses as export lines
  jobs                       build and submit the example jobs, and write jobs.json
  submit CLUSTER JOB ARG...  submit one more, such as truth or truth-sql, and print its id
  application CLUSTER RUN JOB ARG...
                             run one in application mode, until its JobManager exits
  paths CLUSTER              print where its Flink and the example jobs' jar are
  kill-taskmanager CLUSTER   kill -9 its TaskManagers
  start-taskmanager CLUSTER  start new ones
  compact TABLE              run a major compaction, and wait for it
  run [--without-flink] COMMAND...
                             run COMMAND against a fresh stack, then stop the stack
  record FILE [SECONDS]      save the stack's first SECONDS (240) for the demo
  outage CLUSTER             run a job with the jar while nothing answers, and print its log's path
  refusal USER               log with the jar as a user whom Kafka refuses at first, until input ends
  story CLUSTER STORY        play redeploy, failover, lost-taskmanager, adaptive or gives-up on that
                             cluster's Flink with stock timeouts, and print the folder of its logs
  soak [SUBMISSIONS]         on a fresh stack, check that 200 jobs leave no class loader behind
  bench-jar [ROUNDS]         measure what the jar costs a job, in 5 rounds
  lint                       compile all Java, with warnings as errors

The service flink is the clusters east (1.20) and west (2.x), which have no jar. The service
flink-jar is north (1.20, straight to Logvane) and south (2.x, through Kafka). The service
gateways is more Thrift gateways to HBase, with other transports and with Kerberos. The service
history is a History Server for east, and yarn is Flink 1.20 with the jar as a YARN session.

  LOGVANE_STACK_DIR          data, pids and logs (now $run_dir)
  LOGVANE_STACK_PORT         the first of 100 ports (now $base_port)
  LOGVANE_STACK_FLUME        a file of properties that override those of the Flume agent
  LOGVANE_STACK_URL          where the jar looks for Logvane (now $logvane_url)
USAGE
}

misuse() {
  usage >&2
  exit 2
}

command=${1:-}
shift || true
case $command:$# in
  fetch:0) require_tools; fetch_all ;;
  start:0 | run:0 | submit:[01] | application:[012]) misuse ;;
  start:*) require_tools; start_services "$@" ;;
  stop:*) stop_services "$@" ;;
  clean:0) clean ;;
  env:0) print_env ;;
  jobs:0) require_tools; submit_jobs ;;
  submit:*) require_tools; submit_on_request "$@" ;;
  application:*) require_tools; run_application "$@" ;;
  paths:1) require_tools; print_paths "$1" ;;
  kill-taskmanager:1) kill_taskmanager "$1" ;;
  start-taskmanager:1) require_tools; replace_taskmanager "$1" ;;
  compact:1) compact_table "$1" ;;
  run:*) require_tools; run_with_stack "$@" ;;
  record:[12]) require_tools; record "$@" ;;
  outage:1) require_tools; outage "$1" ;;
  refusal:1) require_tools; refusal "$1" ;;
  story:2) require_tools; play_story "$@" ;;
  soak:[01]) require_tools; soak "$@" ;;
  bench-jar:[01]) require_tools; bench_jar "$@" ;;
  lint:0) require_tools; lint ;;
  help:0 | --help:0 | -h:0) usage ;;
  *) misuse ;;
esac
