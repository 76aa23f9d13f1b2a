# shellcheck shell=bash
# Starting, watching and stopping JVMs by their recorded pids.

# Light rather than fast: a dozen of these share a small machine with a build.
java=(java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms32m
  -Djava.net.preferIPv4Stack=true -Dfile.encoding=UTF-8 -Duser.timezone=UTC
  -Dorg.slf4j.simpleLogger.showDateTime=true "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS")

# Generous, because a compiler may be using every core.
start_timeout=300

logs_of() { echo "$run_dir/logs/$1"; }

# Pids get reused, so a process is ours only while its command line names its pid file.
running() {
  local file=$run_dir/pids/$1
  [[ -s $file && $(ps -ww -o args= -p "$(<"$file")") == *"-Dstack.pidfile=$file "* ]]
}

listening() { (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# launch NAME PORTS JAVA_ARG...: starts a JVM that will listen on PORTS, unless it is running.
launch() {
  local name=$1 ports=$2 port pid
  shift 2
  ! running "$name" || return 0
  for port in $ports; do
    ! listening "$port" || die "$name needs port $port, which is taken. Free it or change LOGVANE_STACK_PORT."
  done
  mkdir -p "$run_dir/pids" "$(logs_of "$name")"
  (
    cd "$run_dir" || exit
    export CONTAINER_ID=$name LC_ALL=C.UTF-8
    exec nohup "${java[@]}" "-Dstack.pidfile=$run_dir/pids/$name" "$@"
  ) >>"$(logs_of "$name")/$name.out" 2>&1 </dev/null &
  pid=$!
  disown
  echo "$pid" >"$run_dir/pids/$name"
  until running "$name" || ! alive "$pid"; do sleep 0.05; done
}

# fail NAME PROBLEM: gives up, showing the end of what the process wrote.
fail() {
  local log
  for log in "$(logs_of "$1")/$1".{log,out}; do
    [[ ! -s $log ]] || tail -n 30 "$log" >&2
  done
  die "$1 $2. Its logs are in $(logs_of "$1")."
}

# await NAME COMMAND...: waits for the command to succeed, as long as the process lives.
await() {
  local name=$1 deadline=$((SECONDS + start_timeout))
  shift
  until "$@"; do
    running "$name" || fail "$name" "has exited"
    ((SECONDS < deadline)) || fail "$name" "was not ready after $start_timeout s"
    sleep 0.3
  done
}

# set_up NAME JAVA_ARG...: runs a client of the process to its end, as long as the process lives.
set_up() {
  local name=$1 log client
  shift
  log=$(logs_of "$name")/set-up.log
  "${java[@]}" -Xmx128m "$@" >"$log" 2>&1 </dev/null &
  client=$!
  if ! (await "$name" ended "$client"); then
    kill_tree "$client"
    exit 1
  fi
  wait "$client" && return
  tail -n 30 "$log" >&2
  fail "$name" "could not be set up"
}

# `kill -0` would count a zombie, and in a container nothing may ever reap one.
alive() { [[ $(ps -o stat= -p "$1") == *[DIRSTU]* ]]; }

ended() { ! alive "$1"; }

# await_end SECONDS PID...
await_end() {
  local tenths=$(($1 * 10)) pid
  shift
  for pid in "$@"; do
    while alive "$pid"; do
      ((tenths-- > 0)) || return 1
      sleep 0.1
    done
  done
}

# Each process is frozen first, so that it cannot start a child that we would miss.
kill_tree() {
  local child
  kill -STOP "$1" 2>/dev/null || return 0
  for child in $(pgrep -P "$1"); do kill_tree "$child"; done
  kill -KILL "$1" 2>/dev/null || true
}

# stop_processes SIGNAL PREFIX...: every service survives a crash, so a slow one is killed.
stop_processes() {
  local signal=$1 prefix file files=() pids=()
  shift
  for prefix in "$@"; do
    for file in "$run_dir/pids/$prefix"*; do
      if running "${file##*/}"; then pids+=("$(<"$file")"); fi
      files+=("$file")
    done
  done
  if ((${#pids[@]} > 0)); then
    kill "-$signal" "${pids[@]}" 2>/dev/null || true
    if ! await_end 2 "${pids[@]}"; then
      for file in "${files[@]}"; do
        if running "${file##*/}"; then kill -KILL "$(<"$file")" 2>/dev/null || true; fi
      done
      await_end 20 "${pids[@]}" || die "some of these processes will not end: ${pids[*]}."
    fi
  fi
  rm -f "${files[@]}"
}

# await_all PID...: waits for background jobs, and fails if any of them did.
await_all() {
  local pid status=0
  for pid in "$@"; do wait "$pid" || status=$?; done
  return "$status"
}

kill_children() {
  local child
  for child in $(jobs -p); do
    disown "$child" 2>/dev/null || true
    kill_tree "$child"
  done
}

# Background jobs ignore Ctrl-C, and would go on starting things.
kill_children_on_signal() {
  trap 'kill_children; exit 130' INT
  trap 'kill_children; exit 143' TERM
}
