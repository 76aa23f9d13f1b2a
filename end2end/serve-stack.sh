#!/usr/bin/env bash
# Starts the real services and the example jobs, then Logvane on them. Ctrl-C stops it all.
set -euo pipefail

logvane=$1
listen=${LOGVANE_LISTEN:-127.0.0.1:8090}

# The first pass starts the stack, which runs this script again with the stack's addresses set.
if [[ ${2:-} != serve ]]; then
  export LOGVANE_STACK_URL=http://$listen${LOGVANE_BASE_PATH:-}
  exec "$(dirname "$0")/stack/stack.sh" run "$0" "$logvane" serve
fi

clusters=()
for variable in "${!LOGVANE_TEST_FLINK_@}"; do
  clusters+=(--flink "$(tr '[:upper:]' '[:lower:]' <<<"${variable##*_}")=${!variable}")
done
exec "$logvane" serve --listen "$listen" "${clusters[@]}" --timezone UTC \
  --kafka "$LOGVANE_TEST_KAFKA" --topic _log_flink --topic flink-logs --hbase "$LOGVANE_TEST_HBASE"
