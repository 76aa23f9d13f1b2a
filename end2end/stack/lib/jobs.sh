# shellcheck shell=bash
# Building and submitting the example jobs.

job_sources=("$end2end"/jobs/src/dev/logvane/examples/*/*.java)

# build_jobs OUTPUT SCRATCH CLUSTER
build_jobs() {
  "${javac[@]}" -cp "$(flink_home "$3")/lib/*" -d "$2/classes" "${job_sources[@]}"
  jar --create --file "$1/examples.jar" -C "$2/classes" .
}

# json EXPRESSION ARG...: prints a Python expression over `reply`, the JSON on standard input.
json() { python3 -c "import json, sys; reply = json.load(sys.stdin); args = sys.argv[1:]; print($1)" "${@:2}"; }

# The id of the cluster's job of this name, if one has not ended.
live_job() {
  rest "$1" jobs/overview |
    json 'next((job["jid"] for job in reply["jobs"] if job["name"] == args[0] and job["end-time"] < 0), "")' "$2"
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

upload_jobs() {
  local built reply
  built=$cache_dir/jobs-$(version_of "$1")-$(fingerprint "${job_sources[@]}")
  cached "$built" build_jobs "$1"
  reply=$(rest "$1" jars/upload --form "jarfile=@\"$built/examples.jar\"")
  [[ $reply == *'"filename"'* ]] || die "cluster $1 refused the jar: $reply"
  json 'reply["filename"].split("/")[-1]' <<<"$reply" >"$run_dir/$1/jar"
}

# submit CLUSTER NAME RUN CLASS ARGS: RUN and ARGS are JSON. Notes the job for jobs.json.
# Going through REST runs main() on the JobManager, so that its lines reach Kafka.
submit() {
  local cluster=$1 name=$2 job reply
  job=$(live_job "$cluster" "$name")
  if [[ -z $job ]]; then
    reply=$(rest "$cluster" "jars/$(<"$run_dir/$cluster/jar")/run" --header 'Content-Type: application/json' \
      --data "{\"entryClass\": \"dev.logvane.examples.$4\", \"programArgsList\": $5}")
    [[ $reply == *'"jobid"'* ]] || die "cluster $cluster refused $name: $(json '"\n".join(reply["errors"])' <<<"$reply")"
    job=$(json 'reply["jobid"]' <<<"$reply")
  fi
  echo "{\"cluster\":\"$cluster\",\"name\":\"$name\",\"job\":\"$job\",\"run\":$3}" >>"$run_dir/$cluster/submitted"
}

# submit_to CLUSTER SEED
submit_to() {
  local entry run="\"risk-$1-1\""
  upload_jobs "$1"
  : >"$run_dir/$1/submitted"
  submit "$1" orders null orders.OrdersJob "[\"$1\", \"$2\"]"
  submit "$1" risk-scoring "$run" risk.RiskScoringJob "[$run]"
  if [[ $1 == west ]]; then submit "$1" city-revenue null revenue.CityRevenueJob '[]'; fi
  while read -r entry; do
    await "$1-jobmanager" all_tasks_running "$1" "$(json 'reply["job"]' <<<"$entry")"
  done <"$run_dir/$1/submitted"
}

submit_jobs() {
  local east
  require_cluster east
  require_cluster west
  claim_run_dir
  kill_children_on_signal
  submit_to east 1 &
  east=$!
  submit_to west 2 &
  await_all "$east" $!
  # Renamed into place, because a test may be waiting for the file to appear.
  echo "[$(cat "$run_dir"/{east,west}/submitted | paste -s -d , -)]" >"$run_dir/east/jobs.json"
  mv "$run_dir/east/jobs.json" "$run_dir/jobs.json"
  say "the example jobs are running; $run_dir/jobs.json lists them"
}
