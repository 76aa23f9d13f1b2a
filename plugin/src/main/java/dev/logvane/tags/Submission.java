package dev.logvane.tags;

import dev.logvane.core.Health;
import java.lang.reflect.Field;
import java.util.Objects;

/** While main() runs, Flink keeps an environment factory on its thread, with the submission's settings. */
final class Submission {
  private static final String ENVIRONMENT = "org.apache.flink.streaming.api.environment.StreamExecutionEnvironment";
  private static final String FACTORY_OWNER = "org.apache.flink.client.program.StreamContextEnvironment";
  private static final String CONFIGURATION = "org.apache.flink.configuration.Configuration";
  private static final String APPLICATION_ID = "org.apache.flink.api.common.ApplicationID";
  private static final String PROBLEM = "Lines of main() may have no run id, or a made-up one";

  private static final ClassValue<Boolean> LOADS_JOBS =
      new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          Class<?> parent = type.getSuperclass();
          return type.getName().contains("FlinkUserCodeClassLoader") || (parent != null && get(parent));
        }
      };

  private static volatile ThreadLocal<?> factories;

  private Submission() {}

  static boolean hasJobClassLoader() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    return loader != null && LOADS_JOBS.get(loader.getClass());
  }

  /** An object that stands for this thread's submission, or null. Showing a plan is no submission. */
  static Object current() {
    // Asking the loader first keeps us from initialising Flink's classes while it starts.
    Object factory = hasJobClassLoader() ? factories().get() : null;
    return factory != null && factory.getClass().getName().startsWith(FACTORY_OWNER) ? factory : null;
  }

  /** The submission's logvane.run, or null. */
  static String runOf(Object submission) {
    try {
      for (Field captured : submission.getClass().getDeclaredFields()) {
        if (captured.getType().getName().equals(CONFIGURATION)) {
          captured.setAccessible(true);
          return Reflection.setting(captured.get(submission), Tags.RUN);
        }
      }
      throw new NoSuchFieldException("the configuration of " + FACTORY_OWNER);
    } catch (ReflectiveOperationException e) {
      Health.fellBack(PROBLEM, e);
      return null;
    }
  }

  /** The id of the submission's application, which only Flink 2 has, or null. */
  static String applicationOf(Object submission) {
    for (Field captured : submission.getClass().getDeclaredFields()) {
      if (captured.getType().getName().equals(APPLICATION_ID)) {
        try {
          captured.setAccessible(true);
          return Objects.toString(captured.get(submission), null);
        } catch (ReflectiveOperationException e) {
          Health.fellBack(PROBLEM, e);
        }
      }
    }
    return null;
  }

  private static ThreadLocal<?> factories() {
    if (factories == null) {
      try {
        Field field = Class.forName(ENVIRONMENT).getDeclaredField("threadLocalContextEnvironmentFactory");
        field.setAccessible(true);
        factories = (ThreadLocal<?>) field.get(null);
      } catch (ReflectiveOperationException e) {
        Health.fellBack(PROBLEM, e);
        factories = new ThreadLocal<>();
      }
    }
    // The field is still null if that class logs while it is being initialised.
    return factories != null ? factories : new ThreadLocal<>();
  }
}
