package dev.logvane.tags;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;

/** Flink's and the JDK's insides are reached by name, so that one jar fits many versions. */
final class Reflection {
  private Reflection() {}

  /** The one declared highest up, since a job's subclass may use the name again. Null if none. */
  static Field find(Class<?> type, String name) {
    Field found = null;
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      try {
        Field field = owner.getDeclaredField(name);
        found = Modifier.isStatic(field.getModifiers()) ? found : field;
      } catch (NoSuchFieldException | LinkageError notHere) {
        // A job's class can have fields whose types are missing. Ours are not among them.
      }
    }
    if (found != null) {
      found.setAccessible(true);
    }
    return found;
  }

  static Field field(Object owner, String name) throws NoSuchFieldException {
    Field field = find(owner.getClass(), name);
    if (field == null) {
      throw new NoSuchFieldException(owner.getClass().getName() + "." + name);
    }
    return field;
  }

  static Object get(Object owner, String name) throws ReflectiveOperationException {
    return field(owner, name).get(owner);
  }

  static Object getOrNull(Object owner, String name) throws IllegalAccessException {
    Field field = find(owner.getClass(), name);
    return field == null ? null : field.get(owner);
  }

  static Object call(Object owner, String name) throws ReflectiveOperationException {
    Method method = owner.getClass().getMethod(name);
    method.setAccessible(true);
    return method.invoke(owner);
  }

  static boolean extendsClass(Object value, String name) {
    for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(name)) {
        return true;
      }
    }
    return false;
  }

  /** What the thread runs, or null if it is a subclass that overrides run(). */
  static Object targetOf(Thread thread) throws ReflectiveOperationException {
    Field target = find(Thread.class, "target");
    // Java 19 moved it. A virtual thread has no holder.
    Object holder = target == null ? get(thread, "holder") : null;
    return target != null ? target.get(thread) : holder == null ? null : get(holder, "task");
  }

  /** A value from one of Flink's Configuration objects, or null. */
  static String setting(Object configuration, String key) throws ReflectiveOperationException {
    Method getString = configuration.getClass().getMethod("getString", String.class, String.class);
    String value = (String) getString.invoke(configuration, key, null);
    return value == null || value.trim().isEmpty() ? null : value.trim();
  }
}
