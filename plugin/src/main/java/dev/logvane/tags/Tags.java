package dev.logvane.tags;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** Where an event comes from. It holds only text and numbers, so keeping it keeps no job alive. */
public final class Tags {
  public static final String PREFIX = "logvane.";
  public static final String JOB = PREFIX + "job";
  public static final String VERTEX = PREFIX + "vertex";
  public static final String TASK = PREFIX + "task";
  public static final String OPERATOR = PREFIX + "operator";
  public static final String SUBTASK = PREFIX + "subtask";
  public static final String ATTEMPT = PREFIX + "attempt";
  public static final String RUN = PREFIX + "run";
  public static final String WHERE = PREFIX + "where";

  // The MDC keys that Flink sets, and that a job may set.
  public static final String FLINK_JOB = "flink-job-id";
  public static final String OWN_WHERE = "where";
  public static final String OWN_SUBTASK = "subTaskIndex";
  public static final String OWN_COLLECT = "collect_log";

  public static final int UNKNOWN = -1;
  public static final Tags NONE = new Tags(Collections.emptyMap());

  // The debug switch reads these on every call.
  public final String job;
  public final String vertex;
  public final String where;
  public final int operator;
  public final int subtask;

  final Map<String, String> asMap;

  private Tags(Map<String, String> values) {
    asMap = Collections.unmodifiableMap(values);
    job = values.get(JOB);
    vertex = values.get(VERTEX);
    where = values.get(WHERE);
    operator = number(values.get(OPERATOR));
    subtask = number(values.get(SUBTASK));
  }

  static Tags ofMain(String run) {
    return NONE.with(RUN, run).with(WHERE, run + ".0");
  }

  /** A null value adds nothing. */
  public Tags with(String key, Object value) {
    if (value == null) {
      return this;
    }
    Map<String, String> values = new HashMap<>(asMap);
    values.put(key, value.toString());
    return new Tags(values);
  }

  Tags jobOnly() {
    return NONE.with(JOB, job).with(RUN, asMap.get(RUN));
  }

  /** UNKNOWN unless the text is a whole number from 0. */
  public static int number(String text) {
    if (text == null || text.isEmpty() || text.length() > 9) {
      return UNKNOWN;
    }
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return UNKNOWN;
      }
    }
    return Integer.parseInt(text);
  }

  /** A job's own subTaskIndex counts from 1, and is 0 while the job is being built. */
  public static int fromOwnSubtask(String subTaskIndex) {
    return Math.max(number(subTaskIndex) - 1, UNKNOWN);
  }
}
