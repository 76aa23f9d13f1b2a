# shellcheck shell=bash
# Standalone HBase (master, region server and ZooKeeper in one JVM) and its Thrift1 gateway.

# HBase and Hadoop reach into the JDK's private classes.
hbase_options=(
  --add-opens=java.base/{java.io,java.lang,java.lang.reflect,java.nio,java.util,java.util.concurrent}"=ALL-UNNAMED"
  --add-opens=java.base/{jdk.internal.misc,jdk.internal.ref,sun.nio.ch}"=ALL-UNNAMED"
  --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED
  -Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true
)
hbase_conf=$run_dir/hbase/conf
kdc_dir=$run_dir/hbase/kdc

start_hbase() {
  local options
  fetch_service hbase
  options=("${hbase_options[@]}" -cp "$hbase_conf:$(classpath_of hbase)")
  if ! running hbase-server; then
    mkdir -p "$hbase_conf"
    fill "$here/hbase/hbase-site.xml" "DATA=$run_dir/hbase/data" "ZOOKEEPER_PORT=$zookeeper_port" \
      "MASTER_PORT=$hbase_master_port" "REGION_PORT=$hbase_region_port" >"$hbase_conf/hbase-site.xml"
    # It holds only the last run's sessions, and the master would wait for them to expire.
    rm -rf "$run_dir/hbase/data/zookeeper"
    launch hbase-server "$zookeeper_port $hbase_master_port $hbase_region_port" -Xmx1g "${options[@]}" \
      org.apache.hadoop.hbase.master.HMaster start
  fi
  await hbase-server listening "$hbase_master_port"
  launch hbase-thrift "$thrift_port" -Xmx512m "${options[@]}" \
    org.apache.hadoop.hbase.thrift.ThriftServer --bind 127.0.0.1 --port "$thrift_port" --infoport -1
  set_up hbase-server "${options[@]}" CreateFlumeTable "$flume_table"
  await hbase-thrift listening "$thrift_port"
  say "hbase is ready, with Thrift at 127.0.0.1:$thrift_port"
}

compact_table() {
  set_up hbase-server "${hbase_options[@]}" -cp "$hbase_conf:$(classpath_of hbase)" MajorCompact "$1"
}

# gateway_conf KIND NAME=VALUE...: prints a folder with HBase's settings and these.
gateway_conf() {
  local conf=$hbase_conf-$1 pair properties=""
  for pair in "${@:2}"; do properties+="<property><name>${pair%%=*}</name><value>${pair#*=}</value></property>"; done
  mkdir -p "$conf"
  sed "s|</configuration>|$properties&|" "$hbase_conf/hbase-site.xml" >"$conf/hbase-site.xml"
  echo "$conf"
}

start_kdc() {
  cached "$(jars_of kerberos)" download_jars kerberos
  ! running gateways-kdc || return 0
  rm -rf "$kdc_dir"
  mkdir -p "$kdc_dir"
  echo "kdc.port=$1" >"$kdc_dir/kdc.properties"
  launch gateways-kdc "$1" -Xmx64m --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED \
    -cp "$(jars_of kerberos)/*" org.apache.hadoop.minikdc.MiniKdc \
    "$kdc_dir" "$kdc_dir/kdc.properties" "$kdc_dir/hbase.keytab" hbase/localhost
  await gateways-kdc test -s "$kdc_dir/hbase.keytab"
}

# More gateways to the same HBase, each set up another way, on the five ports after the region server's.
start_gateways() {
  local port=$hbase_region_port kind conf flag
  start_kdc "$((port + 6))"
  for kind in framed compact hsha http kerberos; do
    port=$((port + 1)) conf=$hbase_conf flag=()
    case $kind in
      # Hadoop brings an older servlet API, which must not come first.
      http) conf=$(gateway_conf http hbase.regionserver.thrift.http=true):$(echo "$(jars_of hbase)"/javax.servlet-api-*.jar) ;;
      kerberos)
        conf=$(gateway_conf kerberos {hadoop,hbase}.security.authentication=kerberos hbase.thrift.security.qop=auth \
          "hbase.thrift.keytab.file=$kdc_dir/hbase.keytab" hbase.thrift.kerberos.principal=hbase/localhost@EXAMPLE.COM)
        cp "$conf/hbase-site.xml" "$conf/core-site.xml"
        ;;
      *) flag=("-$kind") ;;
    esac
    launch "gateways-$kind" "$port" "${hbase_options[@]}" -Xmx128m "-Djava.security.krb5.conf=$kdc_dir/krb5.conf" \
      -cp "$conf:$(classpath_of hbase)" \
      org.apache.hadoop.hbase.thrift.ThriftServer --bind 127.0.0.1 --port "$port" --infoport -1 "${flag[@]}"
    await "gateways-$kind" listening "$port"
  done
}
