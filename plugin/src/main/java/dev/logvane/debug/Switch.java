package dev.logvane.debug;

import dev.logvane.core.JsonObject;
import dev.logvane.tags.Tags;
import dev.logvane.tags.ThreadState;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.ThreadContext;

/** One debug switch, as the server gave it. */
final class Switch {
  private static final long DEFAULT_RATE = 1000;
  /** Keeps the deadline far from overflow. */
  private static final long LONGEST_MILLIS = TimeUnit.DAYS.toMillis(365);

  final String id;
  final RateCap cap;

  private final int level;
  private final long deadline;
  private final int subtask;
  private final Loggers loggers;
  private final Target[] targets;
  private final boolean needsWhere;

  Switch(JsonObject json, RateCap cap, long now) {
    id = json.string("id");
    this.cap = cap;
    cap.setRate(orElse(json.number("rate"), DEFAULT_RATE));
    level = ("TRACE".equalsIgnoreCase(json.string("level")) ? Level.TRACE : Level.DEBUG).intLevel();
    deadline = now + TimeUnit.MILLISECONDS.toNanos(Math.min(orElse(json.number("remaining_ms"), 0), LONGEST_MILLIS));
    subtask = (int) orElse(json.number("subtask"), Tags.UNKNOWN);
    loggers = new Loggers(json.string("logger"), json.isTrue("flink"));
    targets = json.list(JsonObject.class, "targets").stream().map(Target::new).toArray(Target[]::new);
    boolean anyRun = false;
    for (Target target : targets) {
      anyRun |= target.needsWhere();
    }
    needsWhere = anyRun;
  }

  boolean hasEnded(long now) {
    return now - deadline >= 0;
  }

  /** Whether this thread may log a line that its logger's own level would leave out. */
  boolean admits(String logger, int eventLevel, ThreadState thread) {
    if (eventLevel > level) {
      return false;
    }
    Tags outline = thread.outline();
    String job = outline.job != null ? outline.job : ThreadContext.get(Tags.FLINK_JOB);
    String where = needsWhere ? whereOf(outline) : null;
    boolean covered = false;
    boolean nearby = false;
    for (Target target : targets) {
      covered |= target.covers(job, where, outline);
      nearby |= target.isOperatorIn(job, outline);
    }
    if (!(covered || nearby) || !isOnSubtask(outline)) {
      return false;
    }
    if (covered) {
      return loggers.includes(logger) && pass(outline, thread, System.nanoTime());
    }
    // Neighbours may call debug() for every record, so they are turned away without a look at the stack.
    Tags glanced = thread.glance();
    boolean possible = glanced == null || isTarget(glanced);
    return possible && loggers.includes(logger) && admitsOperator(logger, glanced, thread);
  }

  private boolean admitsOperator(String logger, Tags glanced, ThreadState thread) {
    long now = System.nanoTime();
    if (glanced != null && !cap.hasRoom(now)) {
      return pass(glanced, thread, now);
    }
    WalkBudget budget = WalkBudget.of(logger);
    if (glanced == null && budget.isSpent(now) && !(isTarget(budget.lastFound) && cap.hasRoom(now))) {
      // The last answer is good enough to count a drop by, though never to let a line in.
      if (isTarget(budget.lastFound)) {
        cap.countDrop(budget.lastFound);
      }
      return false;
    }
    Tags located = thread.locate();
    boolean admitted = isTarget(located) && pass(located, thread, now);
    budget.note(located, admitted);
    return admitted;
  }

  private boolean pass(Tags place, ThreadState thread, long now) {
    if (hasEnded(now)) {
      return false;
    }
    if (!cap.hasRoom(now)) {
      cap.countDrop(place.operator == Tags.UNKNOWN ? placeOfDrop(place, thread) : place);
      return false;
    }
    thread.onNextEvent(cap.countLine);
    return true;
  }

  /** The operator if the hooks know it for free, else the chain. */
  private static Tags placeOfDrop(Tags outline, ThreadState thread) {
    Tags glanced = outline.vertex == null ? null : thread.glance();
    return glanced != null ? glanced : outline;
  }

  private boolean isTarget(Tags located) {
    for (Target target : targets) {
      if (target.isOperator(located)) {
        return true;
      }
    }
    return false;
  }

  private boolean isOnSubtask(Tags outline) {
    if (subtask == Tags.UNKNOWN) {
      return true;
    }
    boolean known = outline.subtask != Tags.UNKNOWN;
    return subtask == (known ? outline.subtask : Tags.fromOwnSubtask(ThreadContext.get(Tags.OWN_SUBTASK)));
  }

  private static String whereOf(Tags outline) {
    String own = ThreadContext.get(Tags.OWN_WHERE);
    return own != null ? own : outline.where;
  }

  private static long orElse(Long value, long otherwise) {
    return value != null ? value : otherwise;
  }
}
