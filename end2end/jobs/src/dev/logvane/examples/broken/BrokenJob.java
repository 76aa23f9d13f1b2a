package dev.logvane.examples.broken;

import java.net.ConnectException;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Fails in the way that it is told to. Arguments: FAULT, and a RUN_ID to log under as a platform does. */
public final class BrokenJob {
  private static final Logger LOG = LoggerFactory.getLogger(BrokenJob.class);

  public static void main(String[] args) throws Exception {
    if (args.length < 2) {
      deploy(args[0]);
      return;
    }
    MDC.put("where", args[1] + ".0");
    MDC.put("subTaskIndex", "0");
    MDC.put("collect_log", "true");
    try {
      deploy(args[0]);
    } catch (Exception e) {
      LOG.error("作业构建失败", e);
      throw e;
    } finally {
      MDC.clear();
    }
  }

  private static void deploy(String fault) throws Exception {
    LOG.info("Building the refunds pipeline ({})", fault);
    Configuration settings = new Configuration();
    if (!fault.equals("restart")) {
      settings.setString("restart-strategy.type", "none");
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(settings);
    env.setParallelism(1);
    DataGeneratorSource<Long> source =
        new DataGeneratorSource<>(id -> id, Long.MAX_VALUE, RateLimiterStrategy.perSecond(5), Types.LONG);
    DataStream<Long> refunds = env.fromSource(source, WatermarkStrategy.noWatermarks(), "refunds");
    LOG.info("Added the source refunds with parallelism {}", env.getParallelism());

    switch (fault) {
      case "nested-cause" -> loadRules();
      case "missing-class" -> refunds.map(new LedgerClient()).name("ledger");
      case "bad-sql" -> StreamTableEnvironment.create(env).sqlQuery("SELECT id, cents\nFORM refunds");
      case "no-slots" -> refunds.map(id -> id).name("approve").setParallelism(64);
      case "not-serializable" -> {
        Thread auditor = new Thread("auditor");
        refunds.filter(id -> auditor.isAlive()).name("audit");
      }
      case "restart" -> {
        env.enableCheckpointing(Duration.ofSeconds(1).toMillis());
        refunds.map(new PayRefund()).name("pay");
      }
      // The caller gives it the savepoint of another job.
      case "savepoint" -> refunds.map(id -> id).name("approve");
      case "no-execute" -> {
        return;
      }
      default -> throw new IllegalArgumentException("There is no fault " + fault);
    }
    env.execute("refunds");
  }

  private static void loadRules() {
    try {
      connect("rules.example.com:5432");
    } catch (ConnectException e) {
      throw new IllegalStateException("Cannot load the refund rules", e);
    }
  }

  private static void connect(String address) throws ConnectException {
    LOG.warn("No answer from {} after 3 tries", address);
    throw new ConnectException("Connection refused: " + address);
  }
}
