package dev.logvane.examples.trials;

import java.io.File;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Two chains with a shuffle between them. Arguments: PARALLELISM, and a FOLDER. It crashes once when
 * a file `crash` appears there, and again and again while there is a file `broken`.
 */
public final class StoryJob {
  private static final Logger LOG = LoggerFactory.getLogger(StoryJob.class);

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(Integer.parseInt(args[0]));
    env.enableCheckpointing(Duration.ofSeconds(2).toMillis());
    DataGeneratorSource<Long> source =
        new DataGeneratorSource<>(id -> id, Long.MAX_VALUE, RateLimiterStrategy.perSecond(20), Types.LONG);
    env.fromSource(source, WatermarkStrategy.noWatermarks(), "parcels")
        .uid("parcels")
        .keyBy(id -> id % 16, Types.LONG)
        .map(new Weigh(args[1]))
        .name("weigh")
        .uid("weigh")
        .sinkTo(new DiscardingSink<>())
        .name("depot")
        .uid("depot");
    env.execute("parcels");
  }

  private static final class Weigh implements MapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;

    private final String folder;

    Weigh(String folder) {
      this.folder = folder;
    }

    @Override
    public Long map(Long id) {
      if (new File(folder, "crash").delete() || new File(folder, "broken").exists()) {
        throw new IllegalStateException("The scale gave no weight for parcel " + id);
      }
      if (id % 20 == 0) {
        LOG.info("Weighed parcel {}", id);
      }
      return id;
    }
  }
}
