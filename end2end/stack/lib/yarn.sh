# shellcheck shell=bash
# YARN with one node, and on it a session cluster of Flink 1.20 that has the jar and runs the orders job.

yarn_dir=$run_dir/yarn

configure_yarn() {
  local flink=$yarn_dir/flink
  rm -rf "$yarn_dir"
  mkdir -p "$yarn_dir/conf" "$flink"/{conf,lib}
  fill "$here/yarn/yarn-site.xml" "DATA=$yarn_dir" "CLASSPATH=$yarn_dir/conf,$(jars_of yarn)/*" \
    "WEB_PORT=$yarn_web_port" "CLIENT_PORT=$((yarn_web_port + 1))" "SCHEDULER_PORT=$((yarn_web_port + 2))" \
    "TRACKER_PORT=$((yarn_web_port + 3))" >"$yarn_dir/conf/yarn-site.xml"
  fill "$here/yarn/flink.yaml" "DATA=$yarn_dir" "REST_PORT=$yarn_port" "PIDS=$run_dir/pids" "URL=$logvane_url" \
    "JAVA_OPTIONS=-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true $(module_options_of east)" \
    >"$flink/conf/config.yaml"
  log4j_settings north "" >"$flink/conf/log4j.properties"
  cp "$(flink_home east)"/lib/{flink-dist,log4j}-*.jar "$(plugin_jar)" "$flink/lib/"
}

# adopt NAME: notes the pid of a container's JVM, which YARN has started for this stack.
adopt() { pgrep -f "^[^ ]*java .*-Dstack.pidfile=$run_dir/pids/$1 " >"$run_dir/pids/$1"; }

start_yarn() {
  local name options job java_home
  ! running yarn-jobmanager || return 0
  cached "$(jars_of yarn)" download_jars yarn
  fetch_flink east
  fetch_jobs east
  configure_yarn
  options=(-Xmx384m "--add-opens=java.base/java.lang=ALL-UNNAMED" -cp "$yarn_dir/conf:$(jars_of yarn)/*")
  java_home=$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')
  launch yarn-resourcemanager "$yarn_web_port" "${options[@]}" \
    org.apache.hadoop.yarn.server.resourcemanager.ResourceManager
  JAVA_HOME=$java_home launch yarn-nodemanager "" "${options[@]}" org.apache.hadoop.yarn.server.nodemanager.NodeManager
  await yarn-resourcemanager listening "$((yarn_web_port + 1))"

  export FLINK_CONF_DIR=$yarn_dir/flink/conf FLINK_LIB_DIR=$yarn_dir/flink/lib
  set_up yarn-resourcemanager -cp "$FLINK_LIB_DIR/*:$yarn_dir/conf:$(jars_of yarn)/*" \
    org.apache.flink.yarn.cli.FlinkYarnSessionCli --detached --jar "$(echo "$FLINK_LIB_DIR"/flink-dist-*.jar)"
  adopt yarn-jobmanager
  upload_jobs yarn east
  job=$(run_job yarn orders orders-yarn-1 yarn 6)
  await yarn-jobmanager adopt yarn-taskmanager
  await yarn-jobmanager all_tasks_running yarn "$job"
  name=$(sed -n 's/^applicationID=//p' "$yarn_dir"/.yarn-properties-*)
  say "yarn is ready, with Flink at http://127.0.0.1:$yarn_web_port/proxy/$name/"
}
