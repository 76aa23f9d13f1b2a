package dev.logvane.examples.trials;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Times a chain of six maps that do nothing, and log calls in the last of them. Arguments: CASE and
 * the PORT of logvane.url. In the case "hooked" the chain has logged enough to be hooked; in
 * "switched" the first map has DEBUG on.
 */
public final class BenchJob {
  private static final int LAP = 1 << 20;
  private static final int LAPS = 24;
  private static final String JOB = new JobID().toString();

  public static void main(String[] args) throws Exception {
    // Before anything logs: the jar watches for main() on every process but a TaskManager.
    System.setProperty("sun.java.command", "org.apache.flink.runtime.taskexecutor.TaskManagerRunner");
    answerTheJar(Integer.parseInt(args[1]), args[0].equals("switched"));

    Configuration settings = new Configuration();
    settings.setString("$internal.pipeline.job-id", JOB);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(1, settings);
    DataStream<Long> numbers = env.fromSequence(0, (long) LAP * LAPS);
    for (int i = 0; i < 5; i++) {
      numbers = numbers.map(n -> n);
    }
    numbers.map(new Stopwatch(args[0]));
    env.execute("bench");
    System.exit(0);
  }

  private static void answerTheJar(int port, boolean switched) throws IOException {
    String debug =
        "{'id':'a','remaining_ms':60000,'targets':[{'job':'" + JOB + "','operator':1}]}";
    String poll = ("{'version':'1','switches':[" + (switched ? debug : "") + "]}").replace('\'', '"');
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    server.setExecutor(Executors.newCachedThreadPool());
    server.createContext("/api/v1/ingest", exchange -> reply(exchange, "{}", 0));
    server.createContext("/api/v1/debug/poll", exchange -> reply(exchange, poll, 200));
    server.start();
  }

  private static void reply(HttpExchange exchange, String body, long afterMillis) throws IOException {
    try (exchange) {
      exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
      LockSupport.parkNanos(afterMillis * 1_000_000);
      exchange.sendResponseHeaders(200, body.length());
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  private static final class Stopwatch implements MapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(Stopwatch.class);

    private final String name;
    private long lapStart;
    private long bestLap = Long.MAX_VALUE;

    Stopwatch(String name) {
      this.name = name;
    }

    @Override
    public Long map(Long n) {
      if (n % LAP == 0) {
        lap(n / LAP);
      }
      return n;
    }

    private void lap(long number) {
      if (number > 0) {
        bestLap = Math.min(bestLap, processorTime() - lapStart);
      } else if (name.equals("hooked")) {
        bestOf(1, 200, i -> LOG.info("Warming up"));
      } else {
        LOG.debug("A switch on this chain takes effect with its first debug call");
      }
      if (number == LAPS) {
        double disabled = bestOf(12, 2_000_000, i -> LOG.debug("Record {}", name));
        // Few enough at a time for the jar's queue, which would otherwise drop lines at no cost.
        double written = bestOf(20, 3000, i -> LOG.info("Record {}", i));
        double perRecord = (double) bestLap / LAP;
        System.out.printf(Locale.ROOT, "%s %.2f %.2f %.0f%n", name, perRecord, disabled, written);
      }
      lapStart = processorTime();
    }

    private static double bestOf(int rounds, int calls, IntConsumer call) {
      long best = Long.MAX_VALUE;
      for (int round = 0; round < rounds; round++) {
        LockSupport.parkNanos(20_000_000);
        long start = processorTime();
        for (int i = 0; i < calls; i++) {
          call.accept(i);
        }
        best = Math.min(best, processorTime() - start);
      }
      return (double) best / calls;
    }

    private static long processorTime() {
      return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
  }
}
