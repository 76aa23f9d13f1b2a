package dev.logvane.tags;

import dev.logvane.core.Role;
import dev.logvane.core.Settings;
import java.lang.ref.WeakReference;
import java.util.concurrent.ForkJoinWorkerThread;

/** A thread outside any task, which may at some time run a job's main(). */
final class MainThread implements Origin {
  /** Flink makes one of these for each request to run a jar. */
  private static final String ONE_USE_THREAD = "flink-jar-runner";
  /** These report how main() ended, just after it has. */
  private static final String SUBMITTERS = "org.apache.flink.client.";

  private static final Role ROLE = Settings.PROCESS.role;
  private static final boolean ONE_RUN = ROLE == Role.COMMAND_LINE || ROLE == Role.APPLICATION_JOB_MANAGER;

  /** The run of a process that has only one. */
  private static volatile Tags processRun =
      ONE_RUN && Settings.PROCESS.run != null ? Tags.ofMain(Settings.PROCESS.run) : Tags.NONE;

  private WeakReference<Object> submission = new WeakReference<>(null);
  private Tags run = Tags.NONE;
  private boolean wasStarting;
  private boolean submitterSpeaks;

  @Override
  public void notice(String logger) {
    submitterSpeaks = logger.startsWith(SUBMITTERS);
    if (!isInMain() && !submitterSpeaks && !Thread.currentThread().getName().startsWith(ONE_USE_THREAD)) {
      run = Tags.NONE;
      wasStarting = false;
    }
  }

  @Override
  public Tags outline() {
    if (ROLE == Role.TASK_MANAGER) {
      return Tags.NONE;
    }
    if (isInMain()) {
      return run;
    }
    if (Submission.hasJobClassLoader()) {
      // Flink says "Starting program" before the submission's settings can be seen.
      wasStarting |= submitterSpeaks;
    } else if (wasStarting && submitterSpeaks && run == Tags.NONE) {
      // main() ended without a single log call. Its failure still needs a run.
      begin(null);
    }
    if (ROLE == Role.COMMAND_LINE || (ONE_RUN && submitterSpeaks)) {
      return processRun;
    }
    return submitterSpeaks || Thread.currentThread().getName().startsWith(ONE_USE_THREAD) ? run : Tags.NONE;
  }

  @Override
  public Origin ofChild() {
    boolean helpsMain = ROLE != Role.TASK_MANAGER && isInMain() && Frame.isJobCreatingThread(false);
    return helpsMain ? new Helper(run) : null;
  }

  private boolean isInMain() {
    Object current = Submission.current();
    if (current == null) {
      return false;
    }
    if (current != submission.get()) {
      submission = new WeakReference<>(current);
      begin(Submission.runOf(current));
    }
    return true;
  }

  private void begin(String given) {
    String id = given != null ? given : Settings.PROCESS.run;
    run = id == null && processRun != Tags.NONE ? processRun : Tags.ofMain(id != null ? id : RunIds.next());
    if (ONE_RUN) {
      processRun = run;
    }
  }

  /** A thread that main()'s own code has started. */
  private static final class Helper implements Origin {
    private final Tags run;

    Helper(Tags run) {
      this.run = run;
    }

    @Override
    public Tags outline() {
      return Thread.currentThread() instanceof ForkJoinWorkerThread ? Tags.NONE : run;
    }

    @Override
    public Origin ofChild() {
      return outline() == run && Frame.isJobCreatingThread(true) ? this : null;
    }
  }
}
