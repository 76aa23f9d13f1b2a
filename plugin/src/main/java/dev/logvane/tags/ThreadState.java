package dev.logvane.tags;

import dev.logvane.core.Health;
import java.util.function.Function;

/** The door to a thread's tags. Nothing that goes wrong behind it reaches the job. */
public final class ThreadState {
  private static final InheritableThreadLocal<ThreadState> CURRENT =
      new InheritableThreadLocal<ThreadState>() {
        @Override
        protected ThreadState initialValue() {
          return new ThreadState(null);
        }

        @Override
        protected ThreadState childValue(ThreadState parent) {
          return new ThreadState(parent.ask(Origin::ofChild, null));
        }
      };

  private Origin inherited;
  private Origin origin;
  /** Flink's code can log while we call it. */
  private boolean busy;

  private Tags borrowed;
  private Runnable onNextEvent;

  private ThreadState(Origin inherited) {
    this.inherited = inherited;
  }

  /** Threads made by one that has called this are seen as they are created, and so are theirs. */
  public static ThreadState current() {
    return CURRENT.get();
  }

  public Tags outline() {
    return ask(Origin::outline, Tags.NONE);
  }

  public Tags locate() {
    return borrowed != null ? borrowed : ask(Origin::locate, Tags.NONE);
  }

  /** Null unless a record is passing through a chained operator. Enters the chain's record path. */
  public Tags glance() {
    return ask(Origin::glance, null);
  }

  public void notice(String logger) {
    ask(
        known -> {
          known.notice(logger);
          return null;
        },
        null);
  }

  /** A filter cannot tell isDebugEnabled() from a line, so it counts a line when its event is made. */
  public void onNextEvent(Runnable action) {
    onNextEvent = action;
  }

  /** Logs in the name of another place. */
  public void withTags(Tags tags, Runnable logging) {
    borrowed = tags;
    try {
      logging.run();
    } finally {
      borrowed = null;
    }
  }

  Tags tagsOfNewEvent() {
    if (onNextEvent != null) {
      onNextEvent.run();
      onNextEvent = null;
    }
    return locate();
  }

  private <T> T ask(Function<Origin, T> question, T otherwise) {
    if (busy) {
      return otherwise;
    }
    busy = true;
    try {
      if (origin == null) {
        origin = identify();
      }
      return question.apply(origin);
    } catch (RuntimeException | LinkageError e) {
      Health.fellBack("Some lines have no tags", e);
      return otherwise;
    } finally {
      busy = false;
    }
  }

  private Origin identify() {
    Origin parent = inherited;
    inherited = null;
    RunningTask task = RunningTask.ofCurrentThread();
    if (task != null) {
      return new TaskThread(task);
    }
    return parent != null ? parent : new MainThread();
  }
}
