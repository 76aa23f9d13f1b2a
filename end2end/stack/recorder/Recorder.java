import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Writes the first seconds of some topics and of what the jar posts, and then what each cluster
 * says about its jobs, as gzipped JSON lines in time order.
 */
public final class Recorder {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int PARTITIONS = 4;
  private static final String METRICS =
      "numRecordsInPerSecond,numRecordsOutPerSecond,busyTimeMsPerSecond,backPressuredTimeMsPerSecond";

  private final List<String> arguments;
  private final Scrubber scrubber = new Scrubber();

  private Recorder(List<String> arguments) {
    this.arguments = arguments;
    for (String folder : option("--folder")) {
      String[] neutralAndLocal = folder.split("=", 2);
      scrubber.rename(neutralAndLocal[1], neutralAndLocal[0]);
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    new Recorder(List.of(args)).record();
  }

  private void record() throws IOException, InterruptedException {
    try (StandIn logvane = new StandIn(URI.create(option("--logvane").get(0)), jobsToDebug())) {
      record(logvane);
    }
  }

  private List<String> jobsToDebug() throws IOException {
    List<String> jobs = new ArrayList<>();
    for (JsonNode job : JSON.readTree(Path.of(option("--jobs").get(0)).toFile())) {
      if (option("--debug").contains(job.get("name").asText())) {
        jobs.add(job.get("job").asText());
      }
    }
    return jobs;
  }

  private void record(StandIn logvane) throws IOException, InterruptedException {
    long start = messages().stream().mapToLong(Recorder::time).min().orElseThrow();
    long end = start + Long.parseLong(option("--seconds").get(0)) * 1000;
    Thread.sleep(Math.max(0, end - System.currentTimeMillis()));
    // Flink fetches metrics only once they are asked for, and answers from what it had before.
    for (String cluster : option("--cluster")) {
      snapshot(cluster.split("=", 2)[0], cluster.split("=", 2)[1]);
    }

    List<ObjectNode> snapshots = new ArrayList<>();
    for (String cluster : option("--cluster")) {
      String[] nameAndUrl = cluster.split("=", 2);
      snapshots.addAll(snapshot(nameAndUrl[0], nameAndUrl[1]));
    }
    List<ObjectNode> entries = new ArrayList<>(messages());
    entries.addAll(asMessages(logvane.lines()));
    entries.removeIf(message -> time(message) > end);
    entries.addAll(snapshots);
    entries.sort(Comparator.comparingLong(Recorder::time));

    Path file = Path.of(option("--output").get(0));
    try (OutputStream output = new SmallestGzip(Files.newOutputStream(file))) {
      for (ObjectNode entry : entries) {
        output.write((entry + "\n").getBytes(UTF_8));
      }
    }
    System.err.printf("stack: wrote %d lines to %s%n", entries.size(), file);
  }

  /** Everything that the topics hold now. */
  private List<ObjectNode> messages() {
    Map<String, Object> settings =
        Map.of(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, option("--brokers").get(0));
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      List<TopicPartition> partitions =
          option("--topic").stream()
              .flatMap(topic -> consumer.partitionsFor(topic).stream())
              .map(info -> new TopicPartition(info.topic(), info.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);

      List<ObjectNode> messages = new ArrayList<>();
      Map<TopicPartition, Long> latest = new HashMap<>();
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        for (ConsumerRecord<String, String> message : consumer.poll(Duration.ofMillis(200))) {
          // Producers that share a partition overtake each other. Never letting its time run
          // backwards keeps it in offset order when everything is sorted by time.
          TopicPartition partition = new TopicPartition(message.topic(), message.partition());
          long time = latest.merge(partition, message.timestamp(), Math::max);
          if (!scrubber.leavesOut(message.value())) {
            messages.add(
                entry(time)
                    .put("topic", message.topic())
                    .put("partition", message.partition())
                    .put("key", message.key())
                    .put("value", scrubber.scrub(message.value())));
          }
        }
      }
      return messages;
    }
  }

  /** As if they had gone to the last topic, so that the demo has one kind of line to replay. */
  private List<ObjectNode> asMessages(List<String> posted) throws IOException {
    List<String> topics = option("--topic");
    List<ObjectNode> messages = new ArrayList<>();
    for (String line : posted) {
      JsonNode record = JSON.readTree(line);
      String process = record.get("process").asText();
      if (!scrubber.leavesOut(line)) {
        messages.add(
            entry(record.get("time").asLong())
                .put("topic", topics.get(topics.size() - 1))
                .put("partition", Math.floorMod(process.hashCode(), PARTITIONS))
                .put("key", process)
                .put("value", scrubber.scrub(line) + "\n"));
      }
    }
    return messages;
  }

  private List<ObjectNode> snapshot(String cluster, String url) throws IOException {
    ObjectNode overview = reply(cluster, url, "jobs/overview");
    List<ObjectNode> replies = new ArrayList<>(List.of(overview, reply(cluster, url, "config")));
    ObjectNode taskManagers = reply(cluster, url, "taskmanagers");
    // That part describes the machine that records.
    taskManagers.findParents("hardware").forEach(each -> ((ObjectNode) each).remove("hardware"));
    replies.add(taskManagers);
    try {
      ObjectNode applications = reply(cluster, url, "applications/overview");
      replies.add(applications);
      for (JsonNode application : applications.get("body").get("applications")) {
        replies.add(reply(cluster, url, "applications/" + application.get("id").asText() + "/exceptions"));
      }
    } catch (FileNotFoundException beforeFlink2) {
      System.err.printf("stack: cluster %s lists no applications%n", cluster);
    }
    for (JsonNode job : overview.get("body").get("jobs")) {
      String path = "jobs/" + job.get("jid").asText();
      replies.addAll(snapshotOfJob(cluster, url, path));
    }
    return replies;
  }

  private List<ObjectNode> snapshotOfJob(String cluster, String url, String path) throws IOException {
    ObjectNode details = reply(cluster, url, path);
    List<ObjectNode> replies = new ArrayList<>(List.of(details));
    replies.add(reply(cluster, url, path + "/config"));
    replies.add(reply(cluster, url, path + "/exceptions"));
    for (JsonNode vertex : details.get("body").get("vertices")) {
      String vertexPath = path + "/vertices/" + vertex.get("id").asText();
      replies.add(reply(cluster, url, vertexPath + "/subtasktimes"));
      replies.add(reply(cluster, url, vertexPath + "/subtasks/metrics?get=" + METRICS));
    }
    try {
      ObjectNode checkpoints = reply(cluster, url, path + "/checkpoints");
      replies.add(checkpoints);
      JsonNode latest = checkpoints.at("/body/latest/completed/id");
      if (latest.isNumber()) {
        replies.add(reply(cluster, url, path + "/checkpoints/details/" + latest.asLong()));
      }
    } catch (FileNotFoundException withoutCheckpoints) {
      System.err.printf("stack: %s takes no checkpoints%n", path);
    }
    return replies;
  }

  private ObjectNode reply(String cluster, String url, String path) throws IOException {
    try (var body = URI.create(url + "/" + path).toURL().openStream()) {
      return entry(System.currentTimeMillis())
          .put("cluster", cluster)
          .put("path", path.split("\\?")[0])
          .set("body", JSON.readTree(scrubber.scrub(new String(body.readAllBytes(), UTF_8))));
    }
  }

  private List<String> option(String name) {
    List<String> values = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i += 2) {
      if (arguments.get(i).equals(name)) {
        values.add(arguments.get(i + 1));
      }
    }
    return values;
  }

  private static ObjectNode entry(long time) {
    return JSON.createObjectNode().put("at", time);
  }

  private static long time(ObjectNode entry) {
    return entry.get("at").asLong();
  }

  /** The recording is part of the binary. */
  private static final class SmallestGzip extends GZIPOutputStream {
    SmallestGzip(OutputStream output) throws IOException {
      super(output);
      def.setLevel(Deflater.BEST_COMPRESSION);
    }
  }
}
