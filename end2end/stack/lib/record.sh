# shellcheck shell=bash
# Saving a running stack's topics and REST replies for the demo.

# record FILE [SECONDS]: stands in for Logvane meanwhile, so none may be running at its address.
record() {
  local file=$1 seconds=${2:-240} classes cluster options=()
  [[ $seconds =~ ^[1-9][0-9]{0,5}$ ]] || die "the length must be a number of seconds, not '$seconds'."
  [[ -d $(dirname "$file") ]] || die "there is no folder $(dirname "$file")."
  running kafka || die "kafka is not running. Start it with: stack.sh start flink flink-jar"
  for cluster in "${clusters[@]}"; do
    require_cluster "$cluster"
    options+=(--cluster "$cluster=http://127.0.0.1:$(port_of "$cluster")")
    if has_jar "$cluster"; then options+=(--folder "/opt/flink/lib=$run_dir/$cluster/lib"); fi
  done
  [[ -f $run_dir/jobs.json ]] || die "the example jobs are not running. Start them with: stack.sh jobs"
  claim_run_dir
  classes=$(classes_of recorder)
  cached "$classes" compile recorder kafka
  say "recording the stack's first $seconds s"
  "${java[@]}" -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$classes:$(jars_of kafka)/*" Recorder \
    --output "$file" --seconds "$seconds" \
    --brokers "127.0.0.1:$kafka_port" --topic "$keyed_topic" --topic "$jobid_topic" \
    --logvane "$logvane_url" --jobs "$run_dir/jobs.json" --debug orders --debug pricing "${options[@]}" \
    --folder "/opt/flink=$(flink_home east)" --folder "/opt/flink=$(flink_home west)" \
    --folder "/opt/flink/lib=$(jars_of kafka)" --folder "/var/log/flink=$run_dir/logs" \
    --folder "/var/lib/flink=$run_dir"
}
