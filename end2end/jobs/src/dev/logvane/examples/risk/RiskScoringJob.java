package dev.logvane.examples.risk;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job as a platform would build it from risk-scoring.graph.json, where each node's lines are
 * marked with the run and the node. Argument: RUN_ID.
 */
public final class RiskScoringJob {
  public static void main(String[] args) throws Exception {
    if (args.length != 1) {
      throw new IllegalArgumentException("Expected one argument: RUN_ID");
    }
    String run = args[0];
    NodeLog log = NodeLog.ofConstruction(RiskScoringJob.class, run);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(2);

    log.info("开始构建作业 risk-scoring");
    DataGeneratorSource<Transaction> source =
        new DataGeneratorSource<>(
            new ReadTransactions(run, "1"),
            ReadTransactions.COUNT,
            RateLimiterStrategy.perSecond(1),
            TypeInformation.of(Transaction.class));
    DataStream<Transaction> scored =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "transactions")
            .map(new Normalize(run, "2"))
            .name("normalize")
            .keyBy(Transaction::account)
            .map(new LoadProfile(run, "3"))
            .name("用户画像 load-profile")
            .map(new Score(run, "10"))
            .name("score");
    scored.rebalance().map(new Decide(run, "11")).name("decide");
    scored.map(new Audit(run, "12")).name("audit");
    log.info("Built 6 nodes with parallelism " + env.getParallelism());

    // Flink's own "Job <id> is submitted." is then marked too, which ties the run to its job.
    log.mark();
    try {
      env.execute("risk-scoring");
    } finally {
      log.unmark();
    }
  }
}
