package dev.logvane.tags;

/** A task's own thread. */
final class TaskThread implements Origin {
  private final RunningTask task;

  TaskThread(RunningTask task) {
    this.task = task;
  }

  @Override
  public Tags outline() {
    return task.tags;
  }

  @Override
  public Tags locate() {
    Chain chain = task.chain();
    Operator operator = chain == null ? null : chain.locate(null);
    return operator == null ? task.tags : operator.tags;
  }

  @Override
  public Tags glance() {
    Chain chain = task.chain();
    if (chain == null) {
      return null;
    }
    chain.hook();
    Operator entered = chain.entered;
    return entered == null ? null : entered.tags;
  }

  @Override
  public Origin ofChild() {
    return new HelperThread(task, locate(), Frame.isJobCreatingThread(false));
  }
}
