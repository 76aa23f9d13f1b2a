package dev.logvane.tags;

import dev.logvane.core.Health;
import dev.logvane.core.Settings;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.logging.log4j.ThreadContext;

/**
 * One attempt of one subtask. It reaches the job's classes, so only the task's own thread and its own
 * chain may hold it strongly: both end with the task.
 */
public final class RunningTask {
  private static final String TASK = "org.apache.flink.runtime.taskmanager.Task";
  private static final String STREAM_TASK = "org.apache.flink.streaming.runtime.tasks.StreamTask";
  private static final String THREAD_GROUP = "Flink Task Threads";
  private static final Pattern THREAD_NAME = Pattern.compile("(?s)(.*) \\((\\d{1,9})/\\d+\\)#(\\d+)");

  private static final Set<RunningTask> ALL = Collections.newSetFromMap(new WeakHashMap<>());

  final Tags tags;
  final Thread thread = Thread.currentThread();

  /** Flink's Task, until its chain has been read or has proved unreadable. */
  private Object unread;

  private volatile Chain chain;

  private RunningTask(Tags tags, Object task) {
    this.tags = tags;
    this.unread = task;
    synchronized (ALL) {
      ALL.add(this);
    }
  }

  /** Null unless this is a task's own thread. */
  static RunningTask ofCurrentThread() {
    Thread thread = Thread.currentThread();
    ThreadGroup group = thread.getThreadGroup();
    Matcher name = THREAD_NAME.matcher(thread.getName());
    if (group == null || !group.getName().equals(THREAD_GROUP) || !name.matches()) {
      return null;
    }
    try {
      Object task = Reflection.targetOf(thread);
      return task != null && Reflection.extendsClass(task, TASK) ? new RunningTask(tagsOf(task), task) : null;
    } catch (ReflectiveOperationException | RuntimeException e) {
      Health.fellBack("Lines are tagged with their chain's name only, since Flink's task cannot be read", e);
      // Flink's other threads for a task are named "<purpose> for <task>" or "<purpose> - <task>".
      boolean isTaskItself = Frame.upTo(TASK::equals).stream().anyMatch(frame -> frame.className.equals(TASK));
      return isTaskItself ? new RunningTask(tagsInName(name), null) : null;
    }
  }

  private static Tags tagsOf(Object task) throws ReflectiveOperationException {
    Object info = Reflection.get(task, "taskInfo");
    Object jobSettings = Reflection.getOrNull(task, "jobConfiguration");
    String run = jobSettings == null ? null : Reflection.setting(jobSettings, Tags.RUN);
    return Tags.NONE
        .with(Tags.JOB, Reflection.get(task, "jobId"))
        .with(Tags.VERTEX, Reflection.get(task, "vertexId"))
        .with(Tags.TASK, Reflection.call(info, "getTaskName"))
        .with(Tags.SUBTASK, Reflection.call(info, "getIndexOfThisSubtask"))
        .with(Tags.ATTEMPT, Reflection.call(info, "getAttemptNumber"))
        .with(Tags.RUN, run != null ? run : Settings.PROCESS.run);
  }

  private static Tags tagsInName(Matcher name) {
    return Tags.NONE
        .with(Tags.JOB, ThreadContext.get(Tags.FLINK_JOB))
        .with(Tags.TASK, name.group(1))
        .with(Tags.SUBTASK, Integer.parseInt(name.group(2)) - 1)
        .with(Tags.ATTEMPT, name.group(3));
  }

  /** The ids of the jobs that have tasks in this process. */
  public static Set<String> jobs() {
    Set<String> jobs = new TreeSet<>();
    for (RunningTask task : alive()) {
      if (task.tags.job != null) {
        jobs.add(task.tags.job);
      }
    }
    return jobs;
  }

  static List<RunningTask> alive() {
    synchronized (ALL) {
      ALL.removeIf(task -> !task.thread.isAlive());
      return new ArrayList<>(ALL);
    }
  }

  /** Null before Flink has built it, and for ever if it cannot be read. */
  Chain chain() {
    Chain known = chain;
    return known != null ? known : readChain();
  }

  private synchronized Chain readChain() {
    if (unread == null) {
      return chain;
    }
    try {
      Object invokable = Reflection.get(unread, "invokable");
      if (invokable != null && !Reflection.extendsClass(invokable, STREAM_TASK)) {
        // The DataSet API has no operator chain.
        unread = null;
      } else if (invokable != null) {
        Field field = Reflection.field(invokable, "operatorChain");
        if (field.get(invokable) != null) {
          ClassLoader loader = (ClassLoader) Reflection.call(invokable, "getUserCodeClassLoader");
          chain = ChainReader.read(field.get(invokable), loader, tags);
          unread = null;
        }
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      unread = null;
      Health.fellBack("Lines are tagged with their chain and not their operator", e);
    }
    return chain;
  }
}
