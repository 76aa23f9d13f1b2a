package dev.logvane.core;

/** The kind of Flink process, told from its main class. */
public enum Role {
  TASK_MANAGER("taskmanager"),
  SESSION_JOB_MANAGER("jobmanager"),
  APPLICATION_JOB_MANAGER("jobmanager"),
  /** {@code flink run}, which lives for one main(). */
  COMMAND_LINE("client"),
  /** The SQL gateway, a platform's own process, a test. */
  OTHER("client");

  public final String wireName;

  Role(String wireName) {
    this.wireName = wireName;
  }

  static Role of(String command) {
    String mainClass = command.split(" ", 2)[0];
    if (!mainClass.startsWith("org.apache.flink.")) {
      return OTHER;
    }
    if (mainClass.contains("TaskManager") || mainClass.contains("TaskExecutor")) {
      return TASK_MANAGER;
    }
    if (mainClass.endsWith("Entrypoint") || mainClass.endsWith("EntryPoint")) {
      return mainClass.contains("Application") ? APPLICATION_JOB_MANAGER : SESSION_JOB_MANAGER;
    }
    return mainClass.endsWith(".CliFrontend") ? COMMAND_LINE : OTHER;
  }
}
