package dev.logvane.examples.truth;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingProcessingTimeWindows;
import org.apache.flink.util.Collector;

/** Hard cases for the jar. Each message holds the label that is in its operator's description. */
public final class TruthJob {
  private static final int RECORDS_PER_SECOND = 20;

  public static void main(String[] args) throws Exception {
    Thread helper = new Thread(() -> Truth.tell("main", "from a helper thread"));
    helper.start();
    helper.join();
    Truth.tell("main", "itself");

    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(1);
    DataGeneratorSource<Long> numbers =
        new DataGeneratorSource<>(
            n -> Truth.tell("source", n),
            Long.MAX_VALUE,
            RateLimiterStrategy.perSecond(RECORDS_PER_SECOND),
            Types.LONG);
    DataStream<Long> source =
        label(env.fromSource(numbers, WatermarkStrategy.noWatermarks(), "numbers"), "source");
    DataStream<Long> lambda = label(source.map(n -> Truth.tell("lambda", n)), "lambda");
    DataStream<Long> fork = tell(tell(lambda, "first"), "second");
    tell(tell(fork, "left"), "below-left");
    tell(fork, "right");
    label(fork.map(new Pooled()), "pool");
    label(fork.map(TruthJob::print), "stdout");

    tell(label(fork.keyBy(n -> n % 3).process(new Timers()), "timers"), "after-timers");
    label(
        fork.keyBy(n -> n % 2)
            .window(TumblingProcessingTimeWindows.of(Duration.ofMillis(500)))
            .reduce((sum, n) -> Truth.tell("window", sum + n)),
        "window");

    addLegacySource(env);
    Path anyFile = Path.fromLocalFile(new File(System.getenv("FLINK_CONF_DIR"), "config.yaml"));
    FileSource<String> file = FileSource.forRecordStreamFormat(new Fetching(), anyFile).build();
    label(env.fromSource(file, WatermarkStrategy.noWatermarks(), "file"), "fetcher")
        .map(String::length);
    env.execute("truth");
  }

  @SuppressWarnings("deprecation")
  private static void addLegacySource(StreamExecutionEnvironment env) {
    DataStream<Long> legacy = label(env.addSource(new Legacy()), "legacy");
    tell(legacy, "legacy-left");
    tell(legacy, "legacy-right");
  }

  private static DataStream<Long> tell(DataStream<Long> input, String label) {
    return label(input.map(new Tell(label)), label);
  }

  /** All get one name, so that nothing can be placed by it. */
  private static <T> DataStream<T> label(SingleOutputStreamOperator<T> operator, String label) {
    return operator.name("step").setDescription("<" + label + ">");
  }

  private static long print(long n) {
    System.out.println("truth <stdout> " + n);
    return n;
  }

  private static final class Tell extends RichMapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private final String label;

    Tell(String label) {
      this.label = label;
    }

    @Override
    public void open(OpenContext context) {
      Truth.tell(label, "opening");
    }

    @Override
    public Long map(Long n) {
      return Truth.tell(label, n);
    }
  }

  private static final class Pooled extends RichMapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private transient ExecutorService pool;

    @Override
    public void open(OpenContext context) {
      pool = Executors.newFixedThreadPool(2);
    }

    @Override
    public Long map(Long n) {
      pool.execute(() -> Truth.tell("pool", n));
      return n;
    }

    @Override
    public void close() {
      if (pool != null) {
        pool.shutdownNow();
      }
    }
  }

  private static final class Timers extends KeyedProcessFunction<Long, Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Long n, Context context, Collector<Long> out) {
      context.timerService().registerProcessingTimeTimer(System.currentTimeMillis() + 100);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Long> out) {
      out.collect(Truth.tell("timers", time));
    }
  }

  private static final class Legacy implements LegacySource<Long> {
    private static final long serialVersionUID = 1L;
    private volatile boolean cancelled;

    @Override
    public void run(SourceContext<Long> context) throws InterruptedException {
      for (long n = 0; !cancelled; n++) {
        context.collect(Truth.tell("legacy", n));
        Thread.sleep(1000 / RECORDS_PER_SECOND);
      }
    }

    @Override
    public void cancel() {
      cancelled = true;
    }
  }

  /** Flink makes its readers on the source's fetcher thread. */
  private static final class Fetching extends TextLineInputFormat {
    private static final long serialVersionUID = 1L;

    @Override
    public Reader createReader(Configuration config, FSDataInputStream stream) throws IOException {
      Truth.tell("fetcher", Thread.currentThread().getName());
      return super.createReader(config, stream);
    }
  }
}
