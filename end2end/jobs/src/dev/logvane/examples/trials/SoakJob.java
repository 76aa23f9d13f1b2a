package dev.logvane.examples.trials;

import com.googlecode.aviator.AviatorEvaluator;
import dev.logvane.AviatorPrints;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A short job that goes through each part of the jar that sees a job's objects. */
public final class SoakJob {
  private static final Logger LOG = LoggerFactory.getLogger(SoakJob.class);

  public static void main(String[] args) throws Exception {
    Thread helper = new Thread(() -> LOG.info("Helping to build"));
    helper.start();
    helper.join();

    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(2);
    DataStream<Long> numbers = env.fromSequence(1, 6).map(n -> n + 1);
    // Siblings of one class make the jar enter the record path.
    numbers.map(new Busy());
    numbers.map(new Busy());
    env.execute("soak");
  }

  private static final class Busy extends RichMapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private transient ExecutorService pool;

    @Override
    public void open(OpenContext context) {
      pool = Executors.newFixedThreadPool(1);
      AviatorPrints.toDebugLog(AviatorEvaluator.getInstance());
    }

    @Override
    public Long map(Long n) {
      LOG.warn("Record {}", n, new JobsOwnException());
      CompletableFuture.runAsync(() -> LOG.info("In the pool"), pool).join();
      AviatorEvaluator.execute("println('scripted')");
      return n;
    }

    @Override
    public void close() {
      pool.shutdown();
    }
  }

  private static final class JobsOwnException extends Exception {
    private static final long serialVersionUID = 1L;
  }
}
