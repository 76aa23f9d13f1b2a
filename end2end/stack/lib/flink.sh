# shellcheck shell=bash
# Two standalone session clusters, east and west, of different major versions.

east_version=1.20.5
west_version=2.3.0

check_cluster() { [[ $1 == east || $1 == west ]] || die "there is no cluster '$1'. Choose east or west."; }

version_of() { if [[ $1 == east ]]; then echo "$east_version"; else echo "$west_version"; fi; }

port_of() { if [[ $1 == east ]]; then echo "$east_port"; else echo "$west_port"; fi; }

flink_home() { echo "$cache_dir/flink-$(version_of "$1")"; }

# rest CLUSTER PATH CURL_ARG...
rest() { curl --silent --noproxy '*' --max-time "$start_timeout" "http://127.0.0.1:$(port_of "$1")/$2" "${@:3}"; }

# download_flink OUTPUT SCRATCH VERSION: Apache's PyFlink packages hold the whole distribution.
download_flink() {
  local archive part folder pip=(python3 -m pip download --no-deps --dest "$2/packages")
  say "fetching Flink $3"
  # Only scripts and settings are taken from this one, so any platform's wheel will do.
  quietly "$2/pip.log" "${pip[@]}" --only-binary :all: --python-version 3.11 \
    --platform manylinux2014_x86_64 "apache-flink==$3"
  quietly "$2/pip.log" "${pip[@]}" "apache-flink-libraries==$3"
  mkdir "$2/unpacked"
  for archive in "$2"/packages/*; do
    if [[ $archive == *.whl ]]; then
      python3 -m zipfile --extract "$archive" "$2/unpacked"
    else
      tar -xzf "$archive" -C "$2/unpacked" --strip-components 1
    fi
  done
  for part in bin conf lib opt plugins; do
    for folder in "$2"/unpacked/{pyflink,deps}/"$part"; do
      [[ ! -d $folder ]] || cp -R "$folder" "$1/"
    done
  done
  chmod +x "$1"/bin/flink "$1"/bin/*.sh
}

fetch_flink() { cached "$(flink_home "$1")" download_flink "$(version_of "$1")"; }

configure_cluster() {
  local conf=$run_dir/$1/conf
  mkdir -p "$conf" "$run_dir/$1"/{plugins,tmp}
  fill "$here/flink/config.yaml" "DATA=$run_dir/$1" \
    "REST_PORT=$(port_of "$1")" "RPC_PORT=$(($(port_of "$1") + 1))" >"$conf/config.yaml"
  cat "$(flink_home "$1")/conf/log4j.properties" "$here"/flink/log4j-{files,kafka}.properties >"$conf/log4j.properties"
}

# launch_flink CLUSTER NAME PORTS HEAP CLASS ARG...
# Flink's own scripts would start several JVMs just to work out the options of this one.
launch_flink() {
  local cluster=$1 name=$2 ports=$3 heap=$4 class=$5 conf=$run_dir/$1/conf home module_options kafka_clients
  shift 5
  home=$(flink_home "$cluster")
  read -ra module_options < <(sed -n 's/^ *all: //p' "$home/conf/config.yaml")
  kafka_clients=("$(jars_of kafka)"/kafka-clients-*.jar)
  KAFKA_BROKERS=127.0.0.1:$kafka_port LOG_STEM=$(logs_of "$name")/$name \
    FLINK_CONF_DIR=$conf FLINK_PLUGINS_DIR=$run_dir/$cluster/plugins \
    launch "$name" "$ports" "-Xmx$heap" "${module_options[@]}" \
    "-Dlog.file=$(logs_of "$name")/$name.log" "-Dlog4j.configurationFile=$conf/log4j.properties" \
    -cp "$home/lib/*:${kafka_clients[0]}" "$class" --configDir "$conf" "$@"
}

# The name of the cluster's newest TaskManager, or of the next one if that has ended.
taskmanager_of() {
  local number=1
  while [[ -d $(logs_of "$1-taskmanager-$number") ]] && ! running "$1-taskmanager-$number"; do
    number=$((number + 1))
  done
  echo "$1-taskmanager-$number"
}

registered() { [[ $(rest "$1" taskmanagers) == *"\"id\":\"$2\""* ]]; }

start_taskmanager() {
  local name
  name=$(taskmanager_of "$1")
  launch_flink "$1" "$name" "" 512m org.apache.flink.runtime.taskexecutor.TaskManagerRunner \
    -D "taskmanager.resource-id=$name"
  await "$1-jobmanager" listening "$(port_of "$1")"
  await "$name" registered "$1" "$name"
}

start_cluster() {
  local port
  port=$(port_of "$1")
  fetch_flink "$1"
  running "$1-jobmanager" || configure_cluster "$1"
  launch_flink "$1" "$1-jobmanager" "$port $((port + 1))" 512m \
    org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint
  start_taskmanager "$1"
  say "flink $1 ($(version_of "$1")) is ready at http://127.0.0.1:$port"
}

start_flink() {
  local east
  start_cluster east &
  east=$!
  start_cluster west &
  await_all "$east" $!
}

require_cluster() {
  check_cluster "$1"
  running "$1-jobmanager" || die "cluster $1 is not running. Start it with: stack.sh start flink"
}

kill_taskmanager() {
  check_cluster "$1"
  running "$(taskmanager_of "$1")" || die "cluster $1 has no running TaskManager."
  stop_processes KILL "$1-taskmanager"
}

replace_taskmanager() {
  require_cluster "$1"
  claim_run_dir
  start_taskmanager "$1"
}
