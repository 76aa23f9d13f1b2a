package dev.logvane.support;

import dev.logvane.core.JsonObject;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** A TruthJob on a cluster in this JVM, and where Flink's plan puts each of its operators. */
public final class RunningJob {
  public final JobClient client;
  public final String id;

  private final Map<String, String> vertexByLabel = new HashMap<>();
  private final Map<String, Integer> positionByLabel = new HashMap<>();

  public RunningJob(long records, boolean reuseObjects) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.enableCheckpointing(500);
    if (reuseObjects) {
      env.getConfig().enableObjectReuse();
    }
    TruthJob.build(env, records);
    StreamGraph graph = env.getStreamGraph(false);
    for (JobVertex vertex : graph.getJobGraph().getVertices()) {
      String[] lines = vertex.getOperatorPrettyName().split("\n");
      for (int position = 0; position < lines.length; position++) {
        String label = lines[position].replaceFirst("^[-+: ]*", "");
        vertexByLabel.put(label, vertex.getID().toString());
        positionByLabel.put(label, position);
      }
    }
    client = env.executeAsync();
    id = client.getJobID().toString();
  }

  public static String labelIn(JsonObject record) {
    return record.string("message").split(" ")[1];
  }

  public boolean wrote(JsonObject record) {
    return id.equals(record.string("job"));
  }

  public String vertexOf(String label) {
    return vertexByLabel.get(label);
  }

  public long positionOf(String label) {
    return positionByLabel.get(label);
  }
}
