package dev.logvane.debug;

import dev.logvane.core.JsonObject;
import dev.logvane.tags.Tags;

/** A job, a chain or an operator; or a run or one of its nodes. */
final class Target {
  private final String job;
  private final String vertex;
  private final int operator;

  /** A whole `where`, or its start if any node will do. Null for a job. */
  private final String where;

  private final boolean anyNode;

  Target(JsonObject json) {
    job = json.string("job");
    vertex = json.string("vertex");
    Long number = json.number("operator");
    operator = number == null ? Tags.UNKNOWN : number.intValue();
    String run = json.string("run");
    String node = json.string("node");
    anyNode = node == null;
    where = run == null ? null : run + "." + (anyNode ? "" : node);
  }

  /** Whether it covers all that is logged here. */
  boolean covers(String eventJob, String eventWhere, Tags outline) {
    if (where != null) {
      return eventWhere != null && (anyNode ? eventWhere.startsWith(where) : eventWhere.equals(where));
    }
    return operator == Tags.UNKNOWN && isInChain(eventJob, outline);
  }

  boolean isOperatorIn(String eventJob, Tags outline) {
    return where == null && operator != Tags.UNKNOWN && isInChain(eventJob, outline);
  }

  boolean isOperator(Tags located) {
    return operator == located.operator && isOperatorIn(located.job, located);
  }

  boolean needsWhere() {
    return where != null;
  }

  private boolean isInChain(String eventJob, Tags outline) {
    return job != null && job.equals(eventJob) && (vertex == null || vertex.equals(outline.vertex));
  }
}
