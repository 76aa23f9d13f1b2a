package dev.logvane.tags;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadPoolExecutor;

/** Finds out which operators keep a pool or a thread in their instance fields, directly or nearly. */
final class Ownership {
  /** Enough for operator, function, client, its event loops and their threads. */
  private static final int MAX_DEPTH = 7;

  private static final int MAX_OBJECTS = 400;
  private static final int MAX_ARRAY = 64;

  /** These lead to the whole task or the whole process, or else nowhere. */
  private static final String[] NOT_ENTERED = {
    "org.apache.flink.runtime.",
    "org.apache.flink.streaming.runtime.tasks.",
    "org.apache.flink.streaming.api.graph.",
    "org.apache.flink.streaming.api.operators.StreamingRuntimeContext",
    "org.apache.flink.streaming.api.operators.StreamOperatorStateHandler",
    "org.apache.flink.streaming.api.operators.Internal",
    "org.apache.flink.configuration.",
    "org.apache.flink.metrics.",
    "org.apache.logging.",
    "org.slf4j.",
    "dev.logvane.tags.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun."
  };

  private Ownership() {}

  /** The pool that the thread works for; the thread itself if there is none; null if that is hidden. */
  static Object poolOrThread(Thread thread) {
    try {
      Object target = Reflection.targetOf(thread);
      if (target != null && target.getClass().getEnclosingClass() == ThreadPoolExecutor.class) {
        return Reflection.get(target, "this$0");
      }
    } catch (ReflectiveOperationException | RuntimeException closedModule) {
      return null;
    }
    // A thread factory may have wrapped the worker.
    String pool = ThreadPoolExecutor.class.getName();
    return Frame.upTo(pool::equals).stream().anyMatch(frame -> frame.className.equals(pool)) ? null : thread;
  }

  static boolean isHeldBy(Object unit, RunningTask task, int number) {
    return unit != null && operatorsOf(task).stream().anyMatch(it -> it.tags.operator == number && holds(it, unit));
  }

  static boolean isHeldByAnother(Object unit, RunningTask task, int number) {
    for (RunningTask other : RunningTask.alive()) {
      if (Objects.equals(other.tags.job, task.tags.job)) {
        for (Operator operator : operatorsOf(other)) {
          if ((other != task || operator.tags.operator != number) && holds(operator, unit)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static List<Operator> operatorsOf(RunningTask task) {
    Chain chain = task.chain();
    return chain == null ? Collections.emptyList() : chain.inOpeningOrder;
  }

  /** Reads fields and calls nothing, so it is safe beside the running operator. */
  private static boolean holds(Operator operator, Object unit) {
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Object> level = Collections.singletonList(operator.instance);
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
      List<Object> next = new ArrayList<>();
      for (Object owner : level) {
        for (Object value : referencesOf(owner)) {
          if (value == unit) {
            return true;
          }
          if (value != null && seen.size() < MAX_OBJECTS && isWorthEntering(value) && seen.add(value)) {
            next.add(value);
          }
        }
      }
      level = next;
    }
    return false;
  }

  private static boolean isWorthEntering(Object value) {
    String name = value.getClass().getName();
    for (String prefix : NOT_ENTERED) {
      if (name.startsWith(prefix)) {
        return false;
      }
    }
    boolean isDeadEnd = value instanceof ClassLoader || value instanceof Thread || value instanceof ThreadPoolExecutor;
    return !isDeadEnd && (!name.startsWith("java.") || name.startsWith("java.util."));
  }

  private static List<Object> referencesOf(Object owner) {
    List<Object> references = new ArrayList<>();
    if (owner instanceof Object[]) {
      Object[] items = (Object[]) owner;
      for (int i = 0; i < Math.min(items.length, MAX_ARRAY); i++) {
        references.add(items[i]);
      }
    }
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      try {
        for (Field field : type.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
            field.setAccessible(true);
            references.add(field.get(owner));
          }
        }
      } catch (IllegalAccessException | RuntimeException | LinkageError closedOrIncomplete) {
        // What cannot be read is no evidence.
      }
    }
    return references;
  }
}
