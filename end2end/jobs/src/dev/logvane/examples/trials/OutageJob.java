package dev.logvane.examples.trials;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs at a set pace, about twice what the jar's queue holds, and says whether it kept the pace. */
public final class OutageJob {
  private static final Logger LOG = LoggerFactory.getLogger(OutageJob.class);
  private static final long RECORDS = 8000;
  private static final Duration LENGTH = Duration.ofSeconds(4);
  private static final String FILLER = "x".repeat(4000);

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(1);
    env.fromSequence(1, RECORDS).map(new Paced());
    env.execute("outage");
    System.exit(0);
  }

  private static final class Paced implements MapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private long start;

    @Override
    public Long map(Long n) {
      start = n == 1 ? System.nanoTime() : start;
      LockSupport.parkNanos(start + LENGTH.toNanos() * n / RECORDS - System.nanoTime());
      LOG.info("Record {} {}", n, FILLER);
      if (n == RECORDS) {
        long took = Duration.ofNanos(System.nanoTime() - start).toMillis();
        LOG.info("Logged {} records in {} ms; planned {} ms", RECORDS, took, LENGTH.toMillis());
      }
      return n;
    }
  }
}
