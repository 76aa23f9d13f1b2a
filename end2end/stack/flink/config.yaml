rest.address: localhost
rest.bind-address: 127.0.0.1
rest.port: @REST_PORT@
jobmanager.rpc.address: localhost
jobmanager.rpc.port: @RPC_PORT@
jobmanager.bind-host: 127.0.0.1
taskmanager.host: localhost
taskmanager.bind-host: 127.0.0.1
taskmanager.numberOfTaskSlots: 8

io.tmp.dirs: "@DATA@/tmp"
web.tmpdir: "@DATA@/tmp"
jobmanager.archive.fs.dir: "file://@DATA@/archive"
execution.checkpointing.dir: "file://@DATA@/checkpoints"

# A History Server takes no -D options.
historyserver.archive.fs.dir: "file://@DATA@/archive"
historyserver.archive.fs.refresh-interval: 1000
historyserver.web.address: 127.0.0.1
historyserver.web.port: @HISTORY_PORT@
historyserver.web.tmpdir: "@DATA@/tmp/history"

restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 2147483647
restart-strategy.fixed-delay.delay: 3s

# A killed TaskManager is noticed after two refused heartbeats; a starved one is given time.
heartbeat.interval: 2s
heartbeat.timeout: 120s
pekko.ask.timeout: 60s
# The TaskManager starts beside the JobManager, and may well knock first.
cluster.registration.error-delay: 1000

# taskmanager.sh would derive these from one total.
taskmanager.cpu.cores: 1
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 64m
taskmanager.memory.task.heap.size: 384m
taskmanager.memory.task.off-heap.size: 0m
taskmanager.memory.managed.size: 128m
taskmanager.memory.network.min: 64m
taskmanager.memory.network.max: 64m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
