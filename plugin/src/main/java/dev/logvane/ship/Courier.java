package dev.logvane.ship;

import dev.logvane.core.Daemons;
import dev.logvane.core.Health;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The thread that empties an outbox into a transport, and owns up to what was lost. */
final class Courier {
  static final int MAX_BATCH_BYTES = 4 << 20;

  private static final long LINGER_MILLIS = 50;
  private static final long MAX_BACKOFF_MILLIS = 2000;
  /** Flink halts a JVM whose shutdown takes five seconds. */
  private static final long FLUSH_MILLIS = 3000;

  private static final long DROP_REPORT_NANOS = TimeUnit.SECONDS.toNanos(5);

  final Outbox outbox;

  private final Transport transport;
  private final Thread thread = Daemons.create("logvane-courier", this::run);
  /** Log4j's own hook is off wherever the servlet API is on the class path, as with Hadoop. */
  private final Thread flushAtExit = Daemons.create("logvane-flush", this::flush);

  private final AtomicLong unreported = new AtomicLong();
  private final AtomicLong failures = new AtomicLong();

  private long nextDropReport = System.nanoTime();
  private volatile boolean stopped;

  Courier(Outbox outbox, Transport transport) {
    this.outbox = outbox;
    this.transport = transport;
  }

  void start() {
    thread.start();
    unlessExiting(() -> Runtime.getRuntime().addShutdownHook(flushAtExit));
  }

  void countDropped(long lines) {
    unreported.addAndGet(lines);
    Health.DROPPED.add(lines);
  }

  /** Waits a bounded time for the outbox to empty, and no longer than two failed tries. */
  private void flush() {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(FLUSH_MILLIS);
    long giveUpAt = failures.get() + 2;
    while (!outbox.isEmpty() && !stopped && failures.get() < giveUpAt && System.nanoTime() - deadline < 0) {
      LockSupport.unpark(thread);
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
  }

  void stop() {
    flush();
    stopped = true;
    thread.interrupt();
    unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(flushAtExit));
  }

  private static void unlessExiting(Runnable changeHooks) {
    try {
      changeHooks.run();
    } catch (IllegalStateException exiting) {
      // The hooks are already running.
    }
  }

  private void run() {
    while (!stopped) {
      try {
        if (sendBatch() < outbox.batchBytes / 4) {
          Daemons.pause(LINGER_MILLIS);
        }
      } catch (OutOfMemoryError e) {
        // The job's doing, and the lines that tell of it are the ones most wanted.
        Daemons.pause(MAX_BACKOFF_MILLIS);
      }
    }
    // When log4j reloads its settings, the process goes on and the next poll tells of these.
    Health.DROPPED.add(outbox.waiting());
    Thread.interrupted();
    transport.close();
  }

  /** Returns its size in bytes. */
  private long sendBatch() {
    List<byte[]> batch = outbox.take();
    int lost = batch.isEmpty() ? 0 : deliver(batch);
    outbox.release(batch);
    countDropped(lost);
    if (lost == 0 && !stopped) {
      reportDrops();
    }
    return batch.stream().mapToLong(line -> line.length).sum();
  }

  /** Returns how many lines were lost. */
  private int deliver(List<byte[]> batch) {
    boolean complained = false;
    for (long backoff = LINGER_MILLIS; !stopped; backoff = Math.min(backoff * 2, MAX_BACKOFF_MILLIS)) {
      try {
        return transport.deliver(batch);
      } catch (IOException | InterruptedException | RuntimeException | LinkageError | OutOfMemoryError e) {
        failures.incrementAndGet();
        // A connection that had gone stale is not worth a line.
        if (backoff == MAX_BACKOFF_MILLIS && !complained && !stopped) {
          complained = true;
          Health.warn("Cannot send log lines to " + transport.destination() + ", and will keep trying: " + e);
        }
        Daemons.pause(backoff);
      }
    }
    return batch.size();
  }

  private void reportDrops() {
    if (unreported.get() > 0 && !outbox.isFull() && System.nanoTime() - nextDropReport >= 0) {
      nextDropReport = System.nanoTime() + DROP_REPORT_NANOS;
      long count = unreported.getAndSet(0);
      String to = transport.destination();
      Health.warn("Dropped " + count + " log lines on the way to " + to + ". Flink's own log has them.");
    }
  }
}
