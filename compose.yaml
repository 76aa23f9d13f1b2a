# Logvane beside a Flink session cluster. The sign-in link is in: docker compose logs logvane

x-flink: &flink
  image: flink:1.20
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 4
  volumes:
    - flink-logs:/opt/flink/log

services:
  logvane:
    build: .
    image: logvane:0.1.0
    command: [serve, --flink, "local=http://jobmanager:8081", --collect, "/flink-logs/*.log"]
    # Flink mounts the volume first, so that its user owns it.
    depends_on: [jobmanager]
    ports: ["127.0.0.1:8090:8090"]
    volumes:
      - logvane:/data
      - flink-logs:/flink-logs:ro

  jobmanager:
    <<: *flink
    command: jobmanager
    ports: ["127.0.0.1:8081:8081"]

  taskmanager:
    <<: *flink
    command: taskmanager
    depends_on: [jobmanager]

volumes:
  logvane:
  flink-logs:
