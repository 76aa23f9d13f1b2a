package dev.logvane.core;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The jar's own threads. */
public final class Daemons {
  public static final String PREFIX = "logvane-";

  private Daemons() {}

  public static Thread create(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.setContextClassLoader(Daemons.class.getClassLoader());
    return thread;
  }

  public static Thread start(String name, Runnable work) {
    Thread thread = create(name, work);
    thread.start();
    return thread;
  }

  /** Ends early when the thread is unparked. */
  public static void pause(long millis) {
    Thread.interrupted();
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
  }
}
