package dev.logvane.tags;

import java.lang.ref.WeakReference;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;

/**
 * A thread that was created under a task. Whoever happened to start a shared pool's thread says nothing
 * about who uses it, so the creator's tags are kept only as far as the evidence goes.
 */
final class HelperThread implements Origin {
  private static final long FIRST_REVIEW = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long RAREST_REVIEW = TimeUnit.MINUTES.toNanos(1);

  /** Weak, since the thread may outlive the job. */
  private final WeakReference<RunningTask> task;

  private final Tags creator;
  private final boolean createdByJob;

  private Tags verdict;
  private boolean runsChain;
  private long reviewAt;
  private long reviewAfter = FIRST_REVIEW;

  HelperThread(RunningTask task, Tags creator, boolean createdByJob) {
    this.task = new WeakReference<>(task);
    this.creator = creator;
    this.createdByJob = createdByJob;
  }

  @Override
  public Tags outline() {
    RunningTask running = task.get();
    if (runsChain) {
      return verdict;
    }
    if (running == null || !running.thread.isAlive()) {
      // It may now serve a later attempt or another subtask.
      return verdict = createdByJob && !isForkJoinWorker() ? jobOnly() : Tags.NONE;
    }
    // A field may be set after its thread has started, and another operator may take the pool up later.
    long now = System.nanoTime();
    if (verdict == null || now - reviewAt > 0) {
      verdict = judge(running);
      reviewAt = now + reviewAfter;
      reviewAfter = Math.min(reviewAfter * 2, RAREST_REVIEW);
    }
    return verdict;
  }

  @Override
  public Tags locate() {
    Tags outline = outline();
    RunningTask running = task.get();
    Chain chain = running == null || outline.subtask == Tags.UNKNOWN ? null : running.chain();
    if (chain == null) {
      return outline;
    }
    Operator owner = numbered(chain, outline.operator);
    if (owner == null && !runsChain) {
      return outline;
    }
    // Some sources emit from their own threads, which then run the rest of the chain.
    Operator operator = chain.locate(owner);
    return operator == null ? running.tags : operator.tags;
  }

  @Override
  public Tags glance() {
    RunningTask running = runsChain ? task.get() : null;
    return running == null ? null : new TaskThread(running).glance();
  }

  @Override
  public Origin ofChild() {
    Tags tags = locate();
    // A pool replaces a worker from that worker's own thread.
    return tags == Tags.NONE ? null : new HelperThread(task.get(), tags, Frame.isJobCreatingThread(createdByJob));
  }

  private Tags judge(RunningTask running) {
    Thread thread = Thread.currentThread();
    if (thread.getClass().getName().endsWith("$LegacySourceFunctionThread")) {
      runsChain = true;
      return running.tags;
    }
    if (isForkJoinWorker()) {
      return Tags.NONE;
    }
    if (thread.getName().endsWith(running.thread.getName())) {
      // Flink names a task's own helpers after it. Of these, only a fetcher serves a single operator.
      return thread.getName().startsWith("Source Data Fetcher") ? creator : running.tags;
    }
    Object unit = Ownership.poolOrThread(thread);
    boolean isPrivate = Ownership.isHeldBy(unit, running, creator.operator) || (unit == thread && createdByJob);
    if (isPrivate && !Ownership.isHeldByAnother(unit, running, creator.operator)) {
      return creator;
    }
    return createdByJob ? jobOnly() : Tags.NONE;
  }

  /** Made once, since the debug switch counts drops for each Tags object. */
  private Tags jobOnly() {
    return verdict != null && verdict.job != null && verdict.subtask == Tags.UNKNOWN ? verdict : creator.jobOnly();
  }

  private static boolean isForkJoinWorker() {
    return Thread.currentThread() instanceof ForkJoinWorkerThread;
  }

  private static Operator numbered(Chain chain, int number) {
    Operator found = null;
    for (Operator operator : chain.inOpeningOrder) {
      found = found == null && operator.tags.operator == number ? operator : found;
    }
    return found;
  }
}
