package dev.logvane.examples.risk;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;

/** One box of the platform's graph. */
abstract class Node extends RichMapFunction<Transaction, Transaction> {
  private static final long serialVersionUID = 1L;

  private final String run;
  private final String id;
  protected transient NodeLog log;

  Node(String run, String id) {
    this.run = run;
    this.id = id;
  }

  @Override
  public void open(OpenContext context) {
    int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    log = new NodeLog(getClass(), run, id, subtask);
  }
}
