# shellcheck shell=bash
# What happens to jobs in real life, played on a cluster of its own with Flink's stock timeouts.

story_job_class=dev.logvane.examples.trials.StoryJob
fixed_job=0123456789abcdef0123456789abcdef

# The functions below share `story_like`, the cluster whose Flink is used, and `story_dir`.
configure_story() {
  rm -rf "$story_dir" "$run_dir"/logs/story-*
  mkdir -p "$story_dir"/{conf,plugins,tmp}
  cp "$(flink_home "$story_like")/conf/log4j.properties" "$story_dir/conf/"
  {
    fill "$here/flink/config-story.yaml" "DATA=$story_dir" "REST_PORT=$story_port" "RPC_PORT=$((story_port + 1))"
    grep -E '^taskmanager\.(memory|cpu)\.' "$here/flink/config.yaml"
    printf '%s\n' "$@"
  } >"$story_dir/conf/config.yaml"
}

# launch_in_story NAME CLASS ARG...
launch_in_story() {
  local name=story-$1 class=$2 module_options
  shift 2
  read -ra module_options < <(module_options_of "$story_like")
  FLINK_CONF_DIR=$story_dir/conf FLINK_PLUGINS_DIR=$story_dir/plugins launch "$name" "" -Xmx512m "${module_options[@]}" \
    "-Dlog.file=$(logs_of "$name")/$name.log" "-Dlog4j.configurationFile=$story_dir/conf/log4j.properties" \
    -cp "$(flink_home "$story_like")/lib/*:$(jobs_folder "$story_like")/examples.jar" "$class" "$@"
}

# start_application NAME PARALLELISM OPTION...
start_application() {
  story_jobmanager=story-$1
  launch_in_story "$1" org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint \
    --configDir "$story_dir/conf" --job-id "$fixed_job" "${@:3}" --job-classname "$story_job_class" "$2" "$story_dir"
  await "$story_jobmanager" listening "$story_port"
}

add_taskmanager() {
  launch_in_story "$1" org.apache.flink.runtime.taskexecutor.TaskManagerRunner \
    --configDir "$story_dir/conf" -D "taskmanager.resource-id=story-$1"
}

has_logged() { (($(grep -c -- "$2" "$(logs_of "$story_jobmanager")/$story_jobmanager.log") >= $1)); }

# Waits until the job has completed two more checkpoints, so that it surely runs.
await_checkpoints() {
  local phrase="Completed checkpoint" so_far
  so_far=$(grep -c "$phrase" "$(logs_of "$story_jobmanager")/$story_jobmanager.log") || true
  await "$story_jobmanager" has_logged $((so_far + 2)) "$phrase"
}

crash_once() {
  touch "$story_dir/crash"
  await "$story_jobmanager" test ! -e "$story_dir/crash"
  await_checkpoints
}

# An application's JobManager exits when its job has ended.
await_exit() {
  await_end "$start_timeout" "$(<"$run_dir/pids/$story_jobmanager")" || fail "$story_jobmanager" "did not exit"
  stop_processes TERM story-taskmanager
}

cancel_story_job() {
  rest story "jobs/$fixed_job" --request PATCH >/dev/null
  await_exit
}

is_savepoint_done() { [[ $(rest story "jobs/$fixed_job/savepoints/$1") == *COMPLETED* ]]; }

# Stopped with a savepoint, and deployed again under the same job id, twice as wide.
story_redeploy() {
  local request
  configure_story "taskmanager.numberOfTaskSlots: 2"
  start_application jobmanager-1 1
  add_taskmanager taskmanager-1
  await_checkpoints
  crash_once
  request=$(rest story "jobs/$fixed_job/stop" --header 'Content-Type: application/json' \
    --data "{\"targetDirectory\":\"file://$story_dir/savepoints\"}" | json 'reply["request-id"]')
  await "$story_jobmanager" is_savepoint_done "$request"
  await_exit
  start_application jobmanager-2 2 --fromSavepoint "$story_dir"/savepoints/savepoint-*
  add_taskmanager taskmanager-2
  await_checkpoints
  cancel_story_job
}

# With ZooKeeper, the JobManager is killed between two crashes.
story_failover() {
  configure_story "high-availability.type: zookeeper" "high-availability.zookeeper.quorum: 127.0.0.1:$zookeeper_port" \
    "high-availability.storageDir: file://$story_dir/ha" "high-availability.cluster-id: story-$$"
  start_hbase
  start_application jobmanager-1 1
  add_taskmanager taskmanager-1
  await_checkpoints
  crash_once
  stop_processes KILL story-jobmanager-1
  start_application jobmanager-2 1
  await_checkpoints
  crash_once
  cancel_story_job
}

# One of two TaskManagers is killed under the shuffle, and another comes 20 s later.
story_lost_taskmanager() {
  configure_story
  start_application jobmanager-1 2
  add_taskmanager taskmanager-1
  add_taskmanager taskmanager-2
  await_checkpoints
  stop_processes KILL story-taskmanager-2
  sleep 20
  add_taskmanager taskmanager-3
  await_checkpoints
  cancel_story_job
}

# The adaptive scheduler starts on one slot, rescales to two, and then the job crashes.
story_adaptive() {
  configure_story "jobmanager.scheduler: adaptive"
  start_application jobmanager-1 2
  add_taskmanager taskmanager-1
  await_checkpoints
  add_taskmanager taskmanager-2
  await "$story_jobmanager" has_logged 2 "Writer (./2) .* switched from INITIALIZING to RUNNING"
  await_checkpoints
  crash_once
  cancel_story_job
}

# It crashes on every attempt until it has used up its restarts.
story_gives_up() {
  configure_story "restart-strategy.type: fixed-delay" "restart-strategy.fixed-delay.attempts: 2"
  touch "$story_dir/broken"
  start_application jobmanager-1 1
  add_taskmanager taskmanager-1
  await_exit
}

# play_story CLUSTER STORY: with that cluster's Flink. Prints the folder that has a log for each process.
play_story() {
  local story=story_${2//-/_}
  check_cluster "$1"
  [[ $(type -t "$story") == function ]] ||
    die "there is no story '$2'. Choose from: redeploy failover lost-taskmanager adaptive gives-up."
  story_like=$1 story_dir=$run_dir/story
  claim_run_dir
  fetch_flink "$1"
  fetch_jobs "$1"
  trap 'stop_processes KILL story-' EXIT
  "$story"
  mkdir "$story_dir/logs"
  cp "$run_dir"/logs/story-*/*.log "$story_dir/logs/"
  echo "$story_dir/logs"
}
