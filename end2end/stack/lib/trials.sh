# shellcheck shell=bash
# Proof that the jar does no harm: in an outage, over many submissions, and to a job's speed.

check_count() { [[ $1 =~ ^[1-9][0-9]{0,4}$ ]] || die "'$1' is not a count."; }

prepare_local() {
  fetch_service kafka
  fetch_flink "$1"
  fetch_jobs "$1"
  claim_run_dir
  mkdir -p "$run_dir/local"
  ! listening "$closed_port" || die "port $closed_port is taken. Free it or change LOGVANE_STACK_PORT."
}

# run_local CLUSTER STEM EXTRA_CLASSPATH JAVA_ARG...: a job on that cluster's Flink, all in one JVM.
# Its log4j settings are STEM.properties, and its log is STEM.log.
run_local() {
  local cluster=$1 stem=$2 extra=$3 module_options
  shift 3
  read -ra module_options < <(module_options_of "$cluster")
  rm -f "$stem.log"
  "${java[@]}" -Xmx768m "${module_options[@]}" "-Djava.io.tmpdir=$run_dir/local" "-Dlog.file=$stem.log" \
    "-Dlog4j.configurationFile=$stem.properties" "-Dlogvane.url=http://127.0.0.1:$closed_port" \
    -cp "$(flink_home "$cluster")/lib/*:$(jobs_folder "$cluster")/examples.jar$extra" "$@"
}

# outage CLUSTER: its log4j settings, with both Kafka and Logvane at a port where nothing listens.
outage() {
  local stem=$run_dir/local/outage-$1 kafka_clients
  check_cluster "$1"
  has_jar "$1" || die "cluster $1 has no jar. Choose north or south."
  prepare_local "$1"
  kafka_clients=("$(jars_of kafka)"/kafka-clients-*.jar)
  log4j_settings "$1" "127.0.0.1:$closed_port" >"$stem.properties"
  run_local "$1" "$stem" ":$(plugin_jar):${kafka_clients[0]}" dev.logvane.examples.trials.OutageJob >&2
  echo "$stem.log"
}

# refusal USER: logs through Kafka as that user, who is made only once the jar has complained.
refusal() {
  local stem=$run_dir/local/$1 kafka_clients
  running kafka || die "Kafka is not running. Start it with: stack.sh start kafka"
  prepare_local south
  kafka_clients=("$(jars_of kafka)"/kafka-clients-*.jar)
  {
    log4j_settings south "127.0.0.1:$kafka_secure_port"
    fill "$here/refusal/log4j.properties" "USER=$1" "CA=$run_dir/kafka/ca.pem"
  } >"$stem.properties"
  run_local south "$stem" ":$(plugin_jar):${kafka_clients[0]}" "-Dlogvane.process=$1" \
    "$here/refusal/LogWhileRefused.java" "127.0.0.1:$kafka_port" "$1" stack-only
}

# bench_jar [ROUNDS]: the cases take turns, and each figure is the best of its rounds.
bench_jar() {
  local rounds=${1:-5} stem=$run_dir/local/bench cluster case round jar
  check_count "$rounds"
  for cluster in north south; do
    prepare_local "$cluster"
    for ((round = 0; round < rounds; round++)); do
      for case in no-jar jar hooked switched; do
        if [[ $case == no-jar ]]; then
          jar=""
          cp "$(flink_home "$cluster")/conf/log4j.properties" "$stem.properties"
        else
          jar=:$(plugin_jar)
          log4j_settings north "" >"$stem.properties"
        fi
        run_local "$cluster" "$stem" "$jar" -XX:TieredStopAtLevel=4 -Xms768m \
          dev.logvane.examples.trials.BenchJob "$case" "$closed_port"
      done
    done >"$stem.figures"
    echo "Flink $(version_of "$cluster"), in ns of the task thread's processor time"
    awk '
      !($1 in seen) { seen[$1]; order[++cases] = $1 }
      { for (i = 2; i <= 4; i++) if (!(($1, i) in best) || $i < best[$1, i]) best[$1, i] = $i }
      END {
        printf "%-10s %10s %18s %16s\n", "", "a record", "disabled debug()", "written info()"
        for (n = 1; n <= cases; n++) {
          name = order[n]
          printf "%-10s %10.1f %18.1f %16.0f\n", name, best[name, 2], best[name, 3], best[name, 4]
        }
      }' "$stem.figures"
  done
}

job_state() { rest "$1" "jobs/$2/status" | json 'reply["status"]'; }

has_finished() {
  case $(job_state "$1" "$2") in
    FINISHED) ;;
    FAILED | CANCELED | RESTARTING) fail "$1-jobmanager" "says that job $2 has failed" ;;
    *) return 1 ;;
  esac
}

# soak_cluster CLUSTER SUBMISSIONS: four at a time, so that jobs also overlap.
soak_cluster() {
  local left=$2 job jobs
  check_job_loaders "$1"
  while ((left > 0)); do
    for ((jobs = 0; jobs < 4 && left > 0; jobs++, left--)); do job[jobs]=$(run_job "$1" soak ""); done
    while ((jobs-- > 0)); do await "$1-jobmanager" has_finished "$1" "${job[jobs]}"; done
  done
}

# How many class loaders of jobs the process holds after a full collection.
job_loaders() {
  jcmd "$(<"$run_dir/pids/$1")" GC.class_histogram | awk '
    $4 == "org.apache.flink.util.ChildFirstClassLoader" { count = $2 }
    $1 == "Total" { whole = 1 }
    END { if (!whole) exit 1; print count + 0 }'
}

# A count of none would prove nothing if a running job did not show in it.
check_job_loaders() {
  local job
  upload_jobs "$1"
  job=$(run_job "$1" pricing "")
  await "$1-jobmanager" all_tasks_running "$1" "$job"
  (($(job_loaders "$1-jobmanager") > 0)) || die "jcmd does not show the class loader of a running job."
  rest "$1" "jobs/$job" --request PATCH >/dev/null
}

# soak [SUBMISSIONS]
soak() {
  local submissions=${1:-200} north name count deadline status=0
  check_count "$submissions"
  begin_run
  # The JDK's own caches hold classes softly, which would pass for a leak.
  java+=(-XX:SoftRefLRUPolicyMSPerMB=0)
  (start_services flink-jar)
  say "submitting $submissions jobs to each of north and south"
  soak_cluster north "$submissions" &
  north=$!
  soak_cluster south "$submissions" &
  await_all "$north" $!

  # A TaskManager keeps a job's classes until its slots have been idle for a while.
  deadline=$((SECONDS + 120))
  for name in {north,south}-jobmanager $(taskmanagers_of north) $(taskmanagers_of south); do
    count=$(job_loaders "$name")
    while ((count > 0 && SECONDS < deadline)); do
      sleep 3
      count=$(job_loaders "$name")
    done
    echo "$name holds $count class loaders of jobs"
    ((count == 0)) || status=1
  done
  return "$status"
}
