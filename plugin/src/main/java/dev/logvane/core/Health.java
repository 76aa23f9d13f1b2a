package dev.logvane.core;

import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.apache.logging.log4j.LogManager;

/** What this process tells Logvane, and its own log, about the jar. */
public final class Health {
  public static final String LOGGER = "dev.logvane.Jar";

  /** Lines that were logged and will never be delivered. */
  public static final LongAdder DROPPED = new LongAdder();

  private static final AtomicReference<String> PROBLEM = new AtomicReference<>();

  private Health() {}

  /** Only the first is kept. It is logged from another thread, as this one is inside a log call. */
  public static void fellBack(String consequence, Throwable cause) {
    if (PROBLEM.get() == null && PROBLEM.compareAndSet(null, consequence + ": " + cause)) {
      Daemons.start("logvane-problem", () -> warn(PROBLEM.get()));
    }
  }

  /** Null while all is well. */
  public static String problem() {
    return PROBLEM.get();
  }

  public static void warn(String message) {
    LogManager.getLogger(LOGGER).warn(message);
  }
}
