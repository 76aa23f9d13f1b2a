rest.bind-address: 127.0.0.1
rest.bind-port: "@REST_PORT@"
jobmanager.bind-host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
jobmanager.memory.process.size: 1024m
taskmanager.memory.process.size: 1280m
taskmanager.numberOfTaskSlots: 2
yarn.properties-file.location: "@DATA@"
yarn.staging-directory: "file://@DATA@/staging"

# The marks let the stack know these processes as its own.
env.java.opts.all: "@JAVA_OPTIONS@"
env.java.opts.jobmanager: -Dstack.pidfile=@PIDS@/yarn-jobmanager
env.java.opts.taskmanager: -Dstack.pidfile=@PIDS@/yarn-taskmanager

logvane.url: "@URL@"
logvane.cluster: yarn
