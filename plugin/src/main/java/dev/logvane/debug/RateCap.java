package dev.logvane.debug;

import dev.logvane.core.Health;
import dev.logvane.tags.Tags;
import dev.logvane.tags.ThreadState;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.apache.logging.log4j.ThreadContext;

/** Holds a switch to so many lines a second in this process, and tells each node what it lost. */
final class RateCap {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  /** A job could give every record a `where` of its own. */
  private static final int MAX_PLACES = 1024;

  private final AtomicLong secondStart = new AtomicLong(System.nanoTime() - SECOND);
  private final AtomicLong lines = new AtomicLong();
  private final Map<Place, LongAdder> drops = new ConcurrentHashMap<>();
  private volatile long rate;

  final Runnable countLine = lines::incrementAndGet;

  void setRate(long linesPerSecond) {
    rate = linesPerSecond;
  }

  boolean hasRoom(long now) {
    long start = secondStart.get();
    if (now - start >= SECOND && secondStart.compareAndSet(start, now)) {
      lines.set(0);
    }
    return lines.get() < rate;
  }

  void countDrop(Tags tags) {
    Place place = new Place(tags, drops.size() < MAX_PLACES);
    LongAdder count = drops.get(place);
    (count != null ? count : drops.computeIfAbsent(place, unused -> new LongAdder())).increment();
  }

  void reportDrops() {
    for (Place place : drops.keySet()) {
      long count = drops.remove(place).sum();
      if (count > 0) {
        place.warn("Dropped " + count + " debug lines over the switch's limit of " + rate + " a second");
      }
    }
  }

  /** A node's log: our tags, and the MDC values by which Flink or the job itself files a line. */
  private static final class Place {
    private final Tags tags;
    private final String job;
    private final String where;
    private final String subtask;

    Place(Tags tags, boolean withOwnKeys) {
      this.tags = tags;
      job = tags.job != null ? tags.job : ThreadContext.get(Tags.FLINK_JOB);
      where = withOwnKeys ? ThreadContext.get(Tags.OWN_WHERE) : null;
      subtask = where != null ? ThreadContext.get(Tags.OWN_SUBTASK) : null;
    }

    void warn(String message) {
      put(Tags.FLINK_JOB, job);
      put(Tags.OWN_WHERE, where);
      put(Tags.OWN_SUBTASK, subtask);
      put(Tags.OWN_COLLECT, where != null ? "true" : null);
      try {
        ThreadState.current().withTags(tags, () -> Health.warn(message));
      } finally {
        ThreadContext.clearMap();
      }
    }

    private static void put(String key, String value) {
      if (value != null) {
        ThreadContext.put(key, value);
      }
    }

    @Override
    public boolean equals(Object other) {
      if (!(other instanceof Place)) {
        return false;
      }
      Place that = (Place) other;
      return tags == that.tags
          && Objects.equals(job, that.job)
          && Objects.equals(where, that.where)
          && Objects.equals(subtask, that.subtask);
    }

    @Override
    public int hashCode() {
      return tags.hashCode() * 31 + Objects.hashCode(where);
    }
  }
}
