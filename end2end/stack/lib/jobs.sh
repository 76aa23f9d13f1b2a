# shellcheck shell=bash
# Building and submitting the example jobs.

job_sources=("$end2end"/jobs/src/dev/logvane/examples/*/*.java)

fetch_job_libraries() {
  fetch_plugin
  cached "$(jars_of aviator)" download_jars aviator
}

# build_jobs OUTPUT SCRATCH CLUSTER: as a user would, with Aviator in the job's jar and ours outside it.
build_jobs() {
  local version aviator=("$(jars_of aviator)"/aviator-*.jar)
  version=$(version_of "$3")
  "${javac[@]}" -cp "$(flink_home "$3")/lib/*:$(plugin_jar):${aviator[0]}" -d "$2/classes" "${job_sources[@]}" \
    "$end2end/jobs/flink-${version%%.*}"/dev/logvane/examples/*/*.java
  rm "$2/classes/dev/logvane/examples/broken/LedgerClient.class"
  (cd "$2/classes" && jar --extract --file "${aviator[0]}")
  jar --create --file "$1/examples.jar" -C "$2/classes" .
}

jobs_folder() {
  echo "$cache_dir/jobs-$(version_of "$1")-$(fingerprint "${job_sources[@]}" \
    "$end2end"/jobs/flink-*/dev/logvane/examples/*/*.java "$here/aviator/pom.xml")"
}

fetch_jobs() {
  fetch_job_libraries
  cached "$(jobs_folder "$1")" build_jobs "$1"
}

class_of_job() {
  case $1 in
    orders) echo orders.OrdersJob ;;
    risk-scoring) echo risk.RiskScoringJob ;;
    city-revenue) echo revenue.CityRevenueJob ;;
    pricing) echo pricing.PricingJob ;;
    broken) echo broken.BrokenJob ;;
    truth) echo truth.TruthJob ;;
    truth-sql) echo truth.TruthSqlJob ;;
    wide) echo trials.WideJob ;;
    soak) echo trials.SoakJob ;;
    *) die "there is no job '$1'. Choose from: orders risk-scoring city-revenue pricing broken truth truth-sql wide soak." ;;
  esac
}

# json EXPRESSION ARG...: prints a Python expression over `reply`, the JSON on standard input.
json() { python3 -c "import json, sys; reply = json.load(sys.stdin); args = sys.argv[1:]; print($1)" "${@:2}"; }

# The id of the cluster's oldest job of this name that has not ended and is not yet noted for jobs.json.
live_job() {
  rest "$1" jobs/overview | json 'next((job["jid"] for job in sorted(reply["jobs"], key=lambda job: job["start-time"])
    if job["name"] == args[0] and job["end-time"] < 0 and job["jid"] not in args[1]), "")' "$2" "$(<"$run_dir/$1/submitted")"
}

# The job itself is RUNNING long before its tasks are.
all_tasks_running() {
  local reply
  reply=$(rest "$1" "jobs/$2")
  case $(json 'reply["state"]' <<<"$reply") in
    FAILED | CANCELED | FINISHED) fail "$1-jobmanager" "says that job $2 has ended" ;;
  esac
  [[ $(json '{vertex["status"] for vertex in reply["vertices"]} == {"RUNNING"}' <<<"$reply") == True ]]
}

# upload_jobs CLUSTER [LIKE]: the jar that is built for the Flink of LIKE.
upload_jobs() {
  local reply like=${2:-$1}
  fetch_jobs "$like"
  reply=$(rest "$1" jars/upload --form "jarfile=@\"$(jobs_folder "$like")/examples.jar\"")
  [[ $reply == *'"filename"'* ]] || die "cluster $1 refused the jar: $reply"
  json 'reply["filename"].split("/")[-1]' <<<"$reply" >"$run_dir/$1/jar"
}

# run_job CLUSTER JOB RUN ARG...: prints the job's id. RUN, unless empty, is the setting logvane.run.
# Going through REST runs main() on the JobManager, so that its lines are collected.
run_job() {
  local cluster=$1 name=$2 class request reply
  class=$(class_of_job "$name") || exit
  request=$(json 'json.dumps({"entryClass": args[0], "programArgsList": args[2:],
    **({"flinkConfiguration": {"logvane.run": args[1]}} if args[1] else {})})' "dev.logvane.examples.$class" "${@:3}" <<<null)
  reply=$(rest "$cluster" "jars/$(<"$run_dir/$cluster/jar")/run" --header 'Content-Type: application/json' --data "$request")
  [[ $reply == *'"jobid"'* ]] || die "cluster $cluster refused $name: $(json '"\n".join(reply["errors"])' <<<"$reply")"
  json 'reply["jobid"]' <<<"$reply"
}

# submit CLUSTER JOB RUN ARG...: unless it is running already. Notes it for jobs.json.
submit() {
  local cluster=$1 name=$2 run=$3 setting="" job
  # That job is told its run by an argument, as on a platform.
  if [[ $name != risk-scoring ]]; then setting=$run; fi
  job=$(live_job "$cluster" "$name")
  [[ -n $job ]] || job=$(run_job "$cluster" "$name" "$setting" "${@:4}")
  if [[ -n $run ]]; then run=\"$run\"; else run=null; fi
  echo "{\"cluster\":\"$cluster\",\"name\":\"$name\",\"job\":\"$job\",\"run\":$run}" >>"$run_dir/$cluster/submitted"
}

# fail_to_deploy CLUSTER RUN FAULT [RUN]: the first RUN is the setting, the second a platform's own.
fail_to_deploy() {
  local refusal
  if refusal=$(run_job "$1" broken "${@:2}" 2>&1); then die "cluster $1 accepted a job with the fault $3."; fi
  [[ $refusal == *"refused broken"* ]] || die "$refusal"
}

# Where a cluster has the jar and a job is given no run, the jar makes one up.
submit_to() {
  local entry
  upload_jobs "$1"
  : >"$run_dir/$1/submitted"
  case $1 in
    east)
      submit east orders "" east 1
      submit east risk-scoring risk-east-1 risk-east-1
      fail_to_deploy east "" nested-cause refunds-east-1
      ;;
    west)
      submit west orders "" west 2
      submit west risk-scoring risk-west-1 risk-west-1
      submit west city-revenue ""
      ;;
    north)
      submit north orders orders-north-1 north 3
      submit north orders "" north 4
      submit north pricing ""
      fail_to_deploy north refunds-north-1 not-serializable
      fail_to_deploy north refunds-north-2 missing-class
      ;;
    south)
      submit south orders orders-south-1 south 5
      submit south risk-scoring risk-south-1 risk-south-1
      submit south pricing pricing-south-1
      fail_to_deploy south refunds-south-1 bad-sql
      ;;
  esac
  while read -r entry; do
    await "$1-jobmanager" all_tasks_running "$1" "$(json 'reply["job"]' <<<"$entry")"
  done <"$run_dir/$1/submitted"
}

# To every cluster that is running.
submit_jobs() {
  local cluster lists=() submitters=()
  claim_run_dir
  kill_children_on_signal
  for cluster in "${clusters[@]}"; do
    running "$cluster-jobmanager" || continue
    fetch_jobs "$cluster"
    submit_to "$cluster" &
    submitters+=($!)
    lists+=("$run_dir/$cluster/submitted")
  done
  ((${#lists[@]} > 0)) || die "no cluster is running. Start some with: stack.sh start flink flink-jar"
  await_all "${submitters[@]}"
  # Renamed into place, because a test may be waiting for the file to appear.
  echo "[$(cat "${lists[@]}" | paste -s -d , -)]" >"${lists[0]}.json"
  mv "${lists[0]}.json" "$run_dir/jobs.json"
  say "the example jobs are running; $run_dir/jobs.json lists them"
}

# submit_on_request CLUSTER JOB ARG...
submit_on_request() {
  require_cluster "$1"
  class_of_job "$2" >/dev/null
  claim_run_dir
  upload_jobs "$1"
  run_job "$1" "$2" "" "${@:3}"
}

# What `flink run` needs: the distribution, and the jar of the example jobs.
print_paths() {
  check_cluster "$1"
  fetch_jobs "$1"
  printf '%s\n' "$(flink_home "$1")" "$(jobs_folder "$1")/examples.jar"
}

# run_application CLUSTER RUN JOB ARG...: in application mode, with that cluster's settings, until it exits.
run_application() {
  local class conf=$run_dir/$1/conf module_options
  require_cluster "$1"
  class=$(class_of_job "$3") || exit
  fetch_jobs "$1"
  read -ra module_options < <(module_options_of "$1")
  FLINK_CONF_DIR=$conf FLINK_PLUGINS_DIR=$run_dir/$1/plugins "${java[@]}" -Xmx512m "${module_options[@]}" \
    "-Dlog.file=$run_dir/$1/$2.log" "-Dlog4j.configurationFile=$conf/log4j.properties" \
    -cp "$(libraries_of "$1"):$(jobs_folder "$1")/examples.jar" \
    org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint --configDir "$conf" \
    -D "rest.port=$(($(port_of "$1") + 2))" -D "jobmanager.rpc.port=$(($(port_of "$1") + 3))" \
    -D "logvane.run=$2" --job-classname "dev.logvane.examples.$class" "${@:4}"
}
