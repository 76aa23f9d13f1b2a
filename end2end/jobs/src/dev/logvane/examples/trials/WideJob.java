package dev.logvane.examples.trials;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** 300 steps in 30 chains, on six branches. One step of each chain logs. */
public final class WideJob {
  private static final Logger LOG = LoggerFactory.getLogger(WideJob.class);
  private static final int BRANCHES = 6;
  private static final int BRANCH_STEPS = 50;
  private static final int CHAIN_STEPS = 10;

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(1);
    DataGeneratorSource<Long> numbers =
        new DataGeneratorSource<>(n -> n, Long.MAX_VALUE, RateLimiterStrategy.perSecond(1), Types.LONG);
    DataStream<Long> source = env.fromSource(numbers, WatermarkStrategy.noWatermarks(), "items");
    for (int branch = 0; branch < BRANCHES; branch++) {
      DataStream<Long> stream = source;
      for (int step = branch * BRANCH_STEPS; step < (branch + 1) * BRANCH_STEPS; step++) {
        stream = step % CHAIN_STEPS == 0 ? stream.rebalance() : stream;
        stream = stream.map(new Step(step)).name("step " + step);
      }
    }
    env.execute("wide");
  }

  private static final class Step implements MapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private final int number;

    Step(int number) {
      this.number = number;
    }

    @Override
    public Long map(Long item) {
      if (number % CHAIN_STEPS == 0) {
        LOG.info("Item {} has reached step {}.", item, number);
      }
      return item;
    }
  }
}
