# Heartbeats, timeouts and restarts are Flink's own defaults here.
rest.address: localhost
rest.bind-address: 127.0.0.1
rest.port: @REST_PORT@
jobmanager.rpc.address: localhost
jobmanager.rpc.port: @RPC_PORT@
jobmanager.bind-host: 127.0.0.1
taskmanager.host: localhost
taskmanager.bind-host: 127.0.0.1

io.tmp.dirs: "@DATA@/tmp"
web.tmpdir: "@DATA@/tmp"
execution.checkpointing.dir: "file://@DATA@/checkpoints"
