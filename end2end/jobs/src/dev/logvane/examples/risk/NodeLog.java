package dev.logvane.examples.risk;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.spi.LocationAwareLogger;

/**
 * Logs for one subtask of one node. The MDC is set around each call, because the nodes of a chain
 * share a thread. Every message ends by saying who wrote it, so that a reader can be checked.
 */
final class NodeLog {
  private static final String CONSTRUCTION = "0";
  private static final Logger STEPS = LoggerFactory.getLogger("dev.logvane.examples.steps");

  private final LocationAwareLogger logger;
  private final String run;
  private final String node;
  private final int subtask;
  private long sequence;

  /** The subtask counts from 0, as Flink does. */
  NodeLog(Class<?> owner, String run, String node, int subtask) {
    this.logger = (LocationAwareLogger) LoggerFactory.getLogger(owner);
    this.run = run;
    this.node = node;
    this.subtask = subtask;
  }

  static NodeLog ofConstruction(Class<?> owner, String run) {
    return new NodeLog(owner, run, CONSTRUCTION, 0);
  }

  /** Not numbered, since most clusters leave it out. The MDC is set first, for the debug switch. */
  void debug(String message) {
    mark();
    try {
      STEPS.debug("{} (run={} node={} subtask={})", message, run, node, subtask);
    } finally {
      unmark();
    }
  }

  void info(String message) {
    log(LocationAwareLogger.INFO_INT, message, null);
  }

  void warn(String message) {
    log(LocationAwareLogger.WARN_INT, message, null);
  }

  void warn(String message, Throwable cause) {
    log(LocationAwareLogger.WARN_INT, message, cause);
  }

  void error(String message, Throwable cause) {
    log(LocationAwareLogger.ERROR_INT, message, cause);
  }

  void mark() {
    MDC.put("where", run + "." + node);
    // The platform counts subtasks from 1, and keeps 0 for job construction.
    MDC.put("subTaskIndex", String.valueOf(node.equals(CONSTRUCTION) ? 0 : subtask + 1));
    MDC.put("collect_log", "true");
  }

  void unmark() {
    MDC.remove("where");
    MDC.remove("subTaskIndex");
    MDC.remove("collect_log");
  }

  private void log(int level, String message, Throwable cause) {
    sequence++;
    String signed =
        "%s (run=%s node=%s subtask=%d seq=%d)".formatted(message, run, node, subtask, sequence);
    mark();
    try {
      // Naming this class makes %L the line of its caller.
      logger.log(null, NodeLog.class.getName(), level, signed, null, cause);
    } finally {
      unmark();
    }
  }
}
