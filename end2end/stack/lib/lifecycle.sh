# shellcheck shell=bash
# The services as a whole: the order they start in, and stopping them whatever happens.

fetch_all() {
  fetch_service kafka
  fetch_service hbase
  fetch_service flume
  fetch_flink east
  fetch_flink west
  fetch_job_libraries
}

check_services() {
  local service
  for service in "$@"; do
    case $service in
      kafka | hbase | flink | flink-jar | flume | gateways | history | yarn) ;;
      *) die "there is no service '$service'. Choose from kafka, hbase, flink, flink-jar, flume, gateways, history and yarn." ;;
    esac
  done
}

# Without this, a second LOGVANE_STACK_PORT would wait for ports that nothing is going to open.
claim_run_dir() {
  local file
  for file in "$run_dir"/pids/*; do
    if running "${file##*/}" && [[ $(<"$run_dir/port") != "$base_port" ]]; then
      die "$run_dir holds a running stack with LOGVANE_STACK_PORT=$(<"$run_dir/port")."
    fi
  done
  mkdir -p "$run_dir"
  echo "$base_port" >"$run_dir/port"
}

# Flink comes after Kafka, since its appenders drop what they cannot send.
start_services() {
  local wanted=" $* " starters=() cluster_names=()
  check_services "$@"
  claim_run_dir
  kill_children_on_signal
  if [[ $wanted =~ \ (hbase|flume|gateways)\  ]]; then
    start_hbase &
    starters+=($!)
  fi
  if [[ $wanted == *" flink "* ]]; then cluster_names+=(east west); fi
  if [[ $wanted == *" flink-jar "* ]]; then cluster_names+=(north south); fi
  if [[ $wanted =~ \ (kafka|flink|flink-jar|flume)\  ]]; then
    {
      start_kafka
      if [[ $wanted == *" flink-jar "* ]]; then fetch_plugin; fi
      if ((${#cluster_names[@]} > 0)); then start_clusters "${cluster_names[@]}"; fi
    } &
    starters+=($!)
  fi
  await_all "${starters[@]}"
  if [[ $wanted == *" flume "* ]]; then start_flume; fi
  if [[ $wanted == *" gateways "* ]]; then start_gateways; fi
  if [[ $wanted == *" history "* ]]; then start_history; fi
  if [[ $wanted == *" yarn "* ]]; then start_yarn; fi
}

stop_services() {
  local service prefixes=()
  (($# > 0)) || set -- yarn history gateways flume flink flink-jar hbase kafka
  check_services "$@"
  for service in "$@"; do
    case $service in
      flink) prefixes+=(east west) ;;
      flink-jar) prefixes+=(north south) ;;
      *) prefixes+=("$service") ;;
    esac
  done
  stop_processes TERM "${prefixes[@]}"
}

# Deletes by name, because LOGVANE_STACK_DIR may be a folder that holds other things too.
clean() {
  stop_processes KILL ""
  [[ -f $run_dir/port ]] || return 0
  rm -rf "${run_dir:?}"/{pids,logs,kafka,hbase,flume,yarn,east,west,north,south,story,local,jobs.json,port}
  rmdir "$run_dir" 2>/dev/null || true
}

# Bash runs a trap only between commands or during `wait`, so every long step is a background job.
run_with_stack() {
  local status=0 pid with_flink=true
  if [[ $1 == --without-flink ]]; then with_flink=false && shift; fi
  command -v "${1:-}" >/dev/null || die "there is no command '${1:-}'."
  begin_run
  if $with_flink; then
    start_services kafka hbase flink flink-jar
    submit_jobs
  else
    start_services kafka hbase
  fi &
  wait $!

  eval "$(print_env)"
  (
    trap - INT QUIT
    exec "$@"
  ) <&0 &
  pid=$!
  # Ctrl-C reaches the command by itself, so it gets time to act on that before it is told again.
  trap 'await_end 3 "$pid" || end_command "$pid"' INT
  trap 'end_command "$pid"' HUP TERM
  while alive "$pid"; do wait "$pid" || true; done
  wait "$pid" || status=$?
  exit "$status"
}

descendants() {
  local child
  for child in $(pgrep -P "$1"); do
    echo "$child"
    descendants "$child"
  done
}

# A shell or make may not pass the signal on, so the command's descendants get it too.
end_command() {
  local pid pids=("$1")
  for pid in $(descendants "$1"); do pids+=("$pid"); done
  kill -TERM "${pids[@]}" 2>/dev/null || true
  await_end 10 "${pids[@]}" || kill -KILL "${pids[@]}" 2>/dev/null || true
}

# A fresh stack, which ends with this script.
begin_run() {
  clean
  trap end_run EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
}

end_run() {
  trap '' HUP INT TERM
  kill_children
  stop_processes KILL ""
}
