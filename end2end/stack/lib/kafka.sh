# shellcheck shell=bash
# One Kafka broker that is its own controller.

start_kafka() {
  local config=$run_dir/kafka/server.properties classpath
  fetch_service kafka
  classpath=$(classpath_of kafka)
  if ! running kafka; then
    mkdir -p "$run_dir/kafka" "$(logs_of kafka)"
    fill "$here/kafka/server.properties" \
      "PORT=$kafka_port" "CONTROLLER_PORT=$kafka_controller_port" "SECURE_PORT=$kafka_secure_port" \
      "DATA=$run_dir/kafka/data" "KEYS=$run_dir/kafka/keys.p12" >"$config"
    [[ -f $run_dir/kafka/ca.pem ]] || quietly "$(logs_of kafka)/keytool.log" make_certificate
    if [[ ! -f $run_dir/kafka/data/meta.properties ]]; then
      quietly "$(logs_of kafka)/format.log" "${java[@]}" -cp "$classpath" kafka.tools.StorageTool \
        format --config "$config" --cluster-id "$(new_cluster_id)" \
        --add-scram "SCRAM-SHA-512=[name=logvane,password=stack-only]"
    fi
    launch kafka "$kafka_port $kafka_controller_port $kafka_secure_port" -Xmx512m -cp "$classpath" kafka.Kafka "$config"
  fi
  await kafka listening "$kafka_port"
  set_up kafka -cp "$classpath" CreateTopics "127.0.0.1:$kafka_port" "$keyed_topic" "$jobid_topic"
  say "kafka is ready at 127.0.0.1:$kafka_port"
}

make_certificate() {
  local keys=(-alias kafka -keystore "$run_dir/kafka/keys.p12" -storepass stack-only)
  keytool -genkeypair "${keys[@]}" -keyalg EC -dname CN=kafka -ext san=ip:127.0.0.1 -validity 3650
  keytool -exportcert "${keys[@]}" -rfc -file "$run_dir/kafka/ca.pem"
}

# Sixteen bytes in Base64. Offsets start over with the data, so the cluster's id must change too.
new_cluster_id() { echo "$(od -An -N11 -tx1 /dev/urandom | tr -d ' \n' | cut -c 1-21)A"; }
