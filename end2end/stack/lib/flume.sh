# shellcheck shell=bash
# A Flume agent that copies the keyed topic into the Flume table.

start_flume() {
  local config=$run_dir/flume/agent.properties output
  output=$(logs_of flume)/flume.out
  fetch_service flume
  if ! running flume; then
    mkdir -p "$run_dir/flume"
    fill "$here/flume/agent.properties" \
      "BROKERS=127.0.0.1:$kafka_port" "TOPIC=$keyed_topic" "TABLE=$flume_table" >"$config"
    [[ -z ${LOGVANE_STACK_FLUME:-} ]] || cat "$LOGVANE_STACK_FLUME" >>"$config"
    # Flume has no port to watch, so its output must speak of this start alone.
    [[ ! -f $output ]] || mv "$output" "$output.1"
    launch flume "" -Xmx256m "${hbase_options[@]}" -cp "$hbase_conf:$(classpath_of flume)" \
      org.apache.flume.node.Application --name agent --no-reload-conf --conf-file "$config"
  fi
  await flume grep -q "type: SOURCE, name: kafka started" "$output"
  await flume grep -q "type: SINK, name: hbase started" "$output"
  say "flume is copying $keyed_topic into $flume_table"
}
