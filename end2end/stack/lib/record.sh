# shellcheck shell=bash
# Saving a running stack's topics and REST replies for the demo.

# record FILE [SECONDS]
record() {
  local file=$1 seconds=${2:-240} classes
  [[ $seconds =~ ^[1-9][0-9]{0,5}$ ]] || die "the length must be a number of seconds, not '$seconds'."
  [[ -d $(dirname "$file") ]] || die "there is no folder $(dirname "$file")."
  running kafka || die "kafka is not running. Start it with: stack.sh start flink"
  require_cluster east
  require_cluster west
  claim_run_dir
  classes=$(classes_of recorder)
  cached "$classes" compile recorder kafka
  say "recording the stack's first $seconds s"
  "${java[@]}" -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$classes:$(jars_of kafka)/*" Recorder \
    --output "$file" --seconds "$seconds" \
    --brokers "127.0.0.1:$kafka_port" --topic "$keyed_topic" --topic "$jobid_topic" \
    --cluster "east=http://127.0.0.1:$east_port" --cluster "west=http://127.0.0.1:$west_port" \
    --folder "/opt/flink=$(flink_home east)" --folder "/opt/flink=$(flink_home west)" \
    --folder "/opt/flink/lib=$(jars_of kafka)" --folder "/var/log/flink=$run_dir/logs" \
    --folder "/var/lib/flink=$run_dir"
}
