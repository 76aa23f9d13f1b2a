package dev.logvane.support;

import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Every message names the operator that wrote it, whose description is that label. All operators have
 * one name and one logger. It uses only what every supported Flink has.
 */
public final class TruthJob {
  private static final Logger LOG = LoggerFactory.getLogger(TruthJob.class);
  private static final ExecutorService SHARED_POOL = Executors.newFixedThreadPool(2);

  private TruthJob() {}

  public static void build(StreamExecutionEnvironment env, long records) {
    env.setParallelism(1);
    WatermarkStrategy<Long> afterEachRecord =
        WatermarkStrategy.<Long>forGenerator(context -> new EachRecord()).withTimestampAssigner((n, before) -> n);
    DataStream<Long> paced = label(env.fromSequence(1, records).map(n -> slowly(n)), "lambda");
    DataStream<Long> twice = label(label(paced.map(new Say("first")), "first").map(new Say("second")), "second");
    label(twice.map(new Say("left")), "left");
    DataStream<Long> right = label(twice.map(new Say("right")), "right");
    label(right.map(n -> Say.helper("borrower", n)), "borrower");
    label(right.map(new Say("lender")), "lender");
    label(right.map(new Pooled("pool")), "pool");
    label(right.map(new SharingPool("sharer-a")), "sharer-a");
    label(right.map(new SharingPool("sharer-b")), "sharer-b");
    DataStream<Long> marked = twice.assignTimestampsAndWatermarks(afterEachRecord);
    label(marked.transform("", Types.LONG, new Marks("mark-a")), "mark-a");
    label(marked.transform("", Types.LONG, new Marks("mark-b")), "mark-b");

    DataStream<Long> timed = label(marked.keyBy(n -> n % 3).process(new Timers()), "timers");
    DataStream<Long> after = label(timed.map(new Say("after-timers")), "after-timers");
    DataStream<Long> async = label(AsyncDataStream.orderedWait(after, new Later(), 1, TimeUnit.MINUTES, 1), "async");
    label(async.map(new Say("after-async")), "after-async");
  }

  private static DataStream<Long> label(SingleOutputStreamOperator<Long> operator, String label) {
    return operator.name("same").setDescription(label);
  }

  private static long slowly(long n) throws InterruptedException {
    Thread.sleep(10);
    return say("lambda", n);
  }

  private static long say(String label, long n) {
    LOG.info("truth {}", label);
    LOG.debug("detail {}", label);
    LOG.trace("minutiae {}", label);
    return n;
  }

  private static final class Say extends RichMapFunction<Long, Long> implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;
    private final String label;

    Say(String label) {
      this.label = label;
    }

    static long helper(String label, long n) {
      return say(label, n);
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {
      LOG.info("lifecycle {}", label);
    }

    @Override
    public Long map(Long n) {
      return say(label, n);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      LOG.info("uncertain {}", label);
    }

    @Override
    public void close() {
      LOG.info("lifecycle {}", label);
    }
  }

  private static final class Pooled extends RichMapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private final String label;
    private transient ExecutorService pool;

    Pooled(String label) {
      this.label = label;
    }

    @Override
    public Long map(Long n) throws Exception {
      pool = pool != null ? pool : Executors.newSingleThreadExecutor();
      return pool.submit(() -> say(label, n)).get();
    }

    @Override
    public void close() {
      if (pool != null) {
        pool.shutdown();
      }
    }
  }

  private static final class SharingPool implements MapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private final String label;

    SharingPool(String label) {
      this.label = label;
    }

    @Override
    public Long map(Long n) throws Exception {
      SHARED_POOL.submit(() -> LOG.info("shared {}", label)).get();
      return n;
    }
  }

  private static final class EachRecord implements WatermarkGenerator<Long> {
    @Override
    public void onEvent(Long n, long time, WatermarkOutput output) {
      output.emitWatermark(new Watermark(time));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  /** Logs while another operator has the record in hand. */
  private static final class Marks extends AbstractStreamOperator<Long> implements OneInputStreamOperator<Long, Long> {
    private static final long serialVersionUID = 1L;
    private final String label;

    Marks(String label) {
      this.label = label;
    }

    @Override
    public void processElement(StreamRecord<Long> record) {}

    @Override
    public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark mark) {
      say(label, mark.getTimestamp());
    }
  }

  private static final class Timers extends KeyedProcessFunction<Long, Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Long n, Context context, Collector<Long> out) {
      context.timerService().registerProcessingTimeTimer(System.currentTimeMillis() + 20);
      context.timerService().registerEventTimeTimer(n + 1);
      out.collect(say("timers", n));
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Long> out) {
      out.collect(say("timers", time));
    }
  }

  /** With room for one record, it runs other mail while it waits. */
  private static final class Later implements AsyncFunction<Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void asyncInvoke(Long n, ResultFuture<Long> result) {
      say("async", n);
      CompletableFuture.runAsync(() -> result.complete(Collections.singleton(n)));
    }
  }
}
