# shellcheck shell=bash
# Four standalone session clusters: two versions of Flink, without the jar and with it.

clusters=(east west north south)

check_cluster() { [[ " ${clusters[*]} " == *" $1 "* ]] || die "there is no cluster '$1'. Choose from: ${clusters[*]}."; }

has_jar() { [[ $1 == north || $1 == south ]]; }

version_of() { if [[ $1 == east || $1 == north ]]; then echo 1.20.5; else echo 2.3.0; fi; }

taskmanager_count() { if [[ $1 == north ]]; then echo 2; else echo 1; fi; }

port_of() {
  local variable=$1_port
  echo "${!variable}"
}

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

# log4j_settings CLUSTER BROKERS: Flink's own, and then the fragments that users are given.
log4j_settings() {
  local fragment fragments
  case $1 in
    north) fragments=("$plugin/log4j/direct.properties") ;;
    south) fragments=("$plugin/log4j/kafka.properties") ;;
    *) fragments=("$here/flink/log4j-files.properties" "$plugin/log4j/kafka-no-jar.properties"
      "$here/flink/log4j-keyed.properties") ;;
  esac
  cat "$(flink_home "$1")/conf/log4j.properties"
  for fragment in "${fragments[@]}"; do fill "$fragment" "KAFKA_BROKERS=$2" "KAFKA_TOPIC=$jobid_topic"; done
}

configure_cluster() {
  local conf=$run_dir/$1/conf
  mkdir -p "$conf" "$run_dir/$1"/{plugins,tmp}
  fill "$here/flink/config.yaml" "DATA=$run_dir/$1" "HISTORY_PORT=$history_port" \
    "REST_PORT=$(port_of "$1")" "RPC_PORT=$(($(port_of "$1") + 1))" >"$conf/config.yaml"
  if has_jar "$1"; then
    fill "$here/flink/config-jar.yaml" "CLUSTER=$1" "URL=$logvane_url" >>"$conf/config.yaml"
    mkdir -p "$run_dir/$1/lib"
    cp "$(plugin_jar)" "$run_dir/$1/lib/"
  fi
  log4j_settings "$1" "127.0.0.1:$kafka_port" >"$conf/log4j.properties"
}

# What a user would have in the cluster's lib/.
libraries_of() {
  local libraries kafka_clients=("$(jars_of kafka)"/kafka-clients-*.jar)
  libraries="$(flink_home "$1")/lib/*"
  if has_jar "$1"; then libraries+=:$run_dir/$1/lib/logvane-flink.jar; fi
  if [[ $1 != north ]]; then libraries+=:${kafka_clients[0]}; fi
  echo "$libraries"
}

# Flink's stock JVM options.
module_options_of() { sed -n 's/^ *all: //p' "$(flink_home "$1")/conf/config.yaml"; }

# launch_flink CLUSTER NAME PORTS HEAP CLASS ARG...
# Flink's own scripts would start several JVMs just to work out the options of this one.
launch_flink() {
  local cluster=$1 name=$2 ports=$3 heap=$4 class=$5 conf=$run_dir/$1/conf module_options
  shift 5
  read -ra module_options < <(module_options_of "$cluster")
  LOG_STEM=$(logs_of "$name")/$name FLINK_CONF_DIR=$conf FLINK_PLUGINS_DIR=$run_dir/$cluster/plugins \
    launch "$name" "$ports" "-Xmx$heap" "${module_options[@]}" \
    "-Dlog.file=$(logs_of "$name")/$name.log" "-Dlog4j.configurationFile=$conf/log4j.properties" \
    -cp "$(libraries_of "$cluster")" "$class" --configDir "$conf" "$@"
}

# The names of the cluster's running TaskManagers, made up to its number by names not yet used.
taskmanagers_of() {
  local number=1 left
  left=$(taskmanager_count "$1")
  while ((left > 0)); do
    if [[ ! -d $(logs_of "$1-taskmanager-$number") ]] || running "$1-taskmanager-$number"; then
      echo "$1-taskmanager-$number"
      left=$((left - 1))
    fi
    number=$((number + 1))
  done
}

registered() { [[ $(rest "$1" taskmanagers) == *"\"id\":\"$2\""* ]]; }

start_taskmanagers() {
  local name names
  names=$(taskmanagers_of "$1")
  for name in $names; do
    launch_flink "$1" "$name" "" 512m org.apache.flink.runtime.taskexecutor.TaskManagerRunner \
      -D "taskmanager.resource-id=$name"
  done
  await "$1-jobmanager" listening "$(port_of "$1")"
  for name in $names; do await "$name" registered "$1" "$name"; done
}

start_cluster() {
  local port
  port=$(port_of "$1")
  fetch_flink "$1"
  running "$1-jobmanager" || configure_cluster "$1"
  launch_flink "$1" "$1-jobmanager" "$port $((port + 1))" 512m \
    org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint
  start_taskmanagers "$1"
  say "flink $1 ($(version_of "$1")) is ready at http://127.0.0.1:$port"
}

start_clusters() {
  local cluster starters=()
  for cluster in "$@"; do
    start_cluster "$cluster" &
    starters+=($!)
  done
  await_all "${starters[@]}"
}

# Of the jobs that have ended on east.
start_history() {
  require_cluster east
  mkdir -p "$run_dir/east/archive"
  launch_flink east history "$history_port" 256m org.apache.flink.runtime.webmonitor.history.HistoryServer
  await history listening "$history_port"
}

require_cluster() {
  local service=flink
  check_cluster "$1"
  if has_jar "$1"; then service=flink-jar; fi
  running "$1-jobmanager" || die "cluster $1 is not running. Start it with: stack.sh start $service"
}

kill_taskmanager() {
  local names
  check_cluster "$1"
  names=$(taskmanagers_of "$1")
  running "${names%%$'\n'*}" || die "cluster $1 has no running TaskManager."
  stop_processes KILL "$1-taskmanager"
}

replace_taskmanager() {
  require_cluster "$1"
  claim_run_dir
  start_taskmanagers "$1"
}
