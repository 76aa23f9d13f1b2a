package dev.logvane.tags;

import dev.logvane.core.Role;
import dev.logvane.core.Settings;
import java.lang.ref.WeakReference;
import java.util.concurrent.ForkJoinWorkerThread;

/** A thread outside any task, which may at some time run a job's main(). */
final class MainThread implements Origin {
  /** Flink makes one of these for each request to run a jar. */
  private static final String ONE_USE = "flink-jar-runner";

  private static final String SUBMITTERS = "org.apache.flink.client.";
  /** It reports a failed main() at once and on the same thread. */
  private static final String SESSION_RUNNER = SUBMITTERS + "deployment.application.DetachedApplicationRunner";

  private static final Role ROLE = Settings.PROCESS.role;
  private static final boolean ONE_RUN = ROLE == Role.COMMAND_LINE || ROLE == Role.APPLICATION_JOB_MANAGER;

  /** The run of a process that has only one. */
  private static volatile Tags processRun =
      ONE_RUN && Settings.PROCESS.run != null ? Tags.ofMain(Settings.PROCESS.run) : Tags.NONE;

  private WeakReference<Object> submission = new WeakReference<>(null);
  private Tags run = Tags.NONE;
  private String logger = "";

  @Override
  public void notice(String logger) {
    this.logger = logger;
    if (!isInMain() && !speaksOfLastRun()) {
      run = Tags.NONE;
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
    // A main() that fails before any log call was never seen, and its failure still needs a run.
    if (ONE_RUN) {
      boolean submitterSpeaks = logger.startsWith(SUBMITTERS);
      if (processRun == Tags.NONE && submitterSpeaks && Submission.hasJobClassLoader()) {
        begin(null);
      }
      return submitterSpeaks || ROLE == Role.COMMAND_LINE ? processRun : Tags.NONE;
    }
    if (run == Tags.NONE && logger.equals(SESSION_RUNNER)) {
      begin(null);
    }
    return speaksOfLastRun() ? run : Tags.NONE;
  }

  private boolean speaksOfLastRun() {
    return logger.equals(SESSION_RUNNER) || (run != Tags.NONE && Thread.currentThread().getName().startsWith(ONE_USE));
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
      String given = Submission.runOf(current);
      // Flink's REST API knows an application by its id, so any other would make one deploy look like two.
      boolean isUnnamed = given == null && Settings.PROCESS.run == null && !ONE_RUN;
      begin(isUnnamed ? Submission.applicationOf(current) : given);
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
