# shellcheck shell=bash
# Folders, ports, and the tools that the stack needs.

say() { echo "stack: $*" >&2; }

die() {
  say "$@"
  exit 1
}

end2end=$(dirname "$here")
plugin=$(dirname "$end2end")/plugin
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/logvane/stack
run_dir=${LOGVANE_STACK_DIR:-$(dirname "$end2end")/target/stack}
[[ $run_dir == /* ]] || run_dir=$PWD/$run_dir
run_dir=${run_dir%/}

base_port=${LOGVANE_STACK_PORT:-19000}
if [[ ! $base_port =~ ^[1-9][0-9]{3,4}$ ]] || ((base_port < 1024 || base_port > 65436)); then
  die "LOGVANE_STACK_PORT must be a number from 1024 to 65436, not '$base_port'."
fi

# The last ten of the hundred ports are left for Logvane servers.
kafka_port=$((base_port + 0))
kafka_controller_port=$((base_port + 1))
kafka_secure_port=$((base_port + 2))
thrift_port=$((base_port + 10))
zookeeper_port=$((base_port + 11))
hbase_master_port=$((base_port + 12))
hbase_region_port=$((base_port + 13))
east_port=$((base_port + 20))
west_port=$((base_port + 30))
north_port=$((base_port + 40))
south_port=$((base_port + 50))
history_port=$((base_port + 25))
yarn_web_port=$((base_port + 70))
yarn_port=$((base_port + 75))
story_port=$((base_port + 65))
closed_port=$((base_port + 60))

# Where the clusters that have the jar look for Logvane.
logvane_url=${LOGVANE_STACK_URL:-http://127.0.0.1:$((base_port + 90))/tools/logvane}

keyed_topic=_log_flink
jobid_topic=flink-logs
flume_table=xz:_log_flink

print_env() {
  printf 'export %s=%q\n' \
    LOGVANE_TEST_KAFKA "127.0.0.1:$kafka_port" \
    LOGVANE_TEST_SECURE_BROKER "127.0.0.1:$kafka_secure_port" \
    LOGVANE_TEST_BROKER_CA "$run_dir/kafka/ca.pem" \
    LOGVANE_TEST_HBASE "127.0.0.1:$thrift_port" \
    LOGVANE_TEST_FLINK_EAST "http://127.0.0.1:$east_port" \
    LOGVANE_TEST_FLINK_WEST "http://127.0.0.1:$west_port" \
    LOGVANE_TEST_FLINK_NORTH "http://127.0.0.1:$north_port" \
    LOGVANE_TEST_FLINK_SOUTH "http://127.0.0.1:$south_port" \
    LOGVANE_TEST_FLINK_STORY "http://127.0.0.1:$story_port" \
    LOGVANE_TEST_HISTORY "http://127.0.0.1:$history_port" \
    LOGVANE_TEST_YARN "http://127.0.0.1:$yarn_web_port" \
    LOGVANE_STACK_URL "$logvane_url" \
    LOGVANE_STACK_DIR "$run_dir" \
    LOGVANE_STACK_PORT "$base_port"
}

require_tools() {
  local missing=() version
  version=$(java -version 2>&1 | sed -n 's/.* version "\([0-9]*\).*/\1/p') || true
  if ((${version:-0} < 17)) || ! command -v javac >/dev/null; then
    missing+=("a JDK, 17 or later (apt install default-jdk-headless, or brew install openjdk@17)")
  fi
  command -v mvn >/dev/null || missing+=("Maven (apt install maven, or brew install maven)")
  python3 -c 'import pip' 2>/dev/null || missing+=("Python 3 with pip (apt install python3-pip, or brew install python)")
  command -v curl >/dev/null || missing+=("curl (apt install curl)")
  command -v pgrep >/dev/null || missing+=("ps and pgrep (apt install procps)")
  ((${#missing[@]} == 0)) || die "please install:$(printf '\n  %s' "${missing[@]}")"
}

# fill TEMPLATE NAME=VALUE...: prints the template with each @NAME@ replaced.
fill() {
  local text pair
  text=$(<"$1")
  shift
  for pair in "$@"; do
    while [[ $text == *"@${pair%%=*}@"* ]]; do
      text=${text%%"@${pair%%=*}@"*}${pair#*=}${text#*"@${pair%%=*}@"}
    done
  done
  printf '%s\n' "$text"
}
