package dev.logvane.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private final Properties system = new Properties();
  private final Map<String, String> environment = new HashMap<>();

  @Test
  void yamlMayBeFlatOrNestedAndQuoted() {
    String yaml =
        "rest:\n  url: other\nlogvane:\n  # ours\n  url: http://h:1/a#b  # note\n  token: 'a: #b'\n  run:\n"
            + "web:\n  cluster: other\nlogvane.cluster: \"生产\"\r\n# logvane.process: no\n";
    assertEquals("{cluster=生产, token=a: #b, url=http://h:1/a#b}", new TreeMap<>(ConfigFile.parse(yaml)).toString());
  }

  @Test
  void anArgumentBeatsAPropertyBeatsAVariableBeatsTheFile(@TempDir Path folder) throws IOException {
    String yaml = "logvane.url: http://file/\nlogvane.cluster: file\nlogvane.run: file\nlogvane.token: file";
    Files.write(folder.resolve("config.yaml"), yaml.getBytes(UTF_8));
    environment.put("LOGVANE_CLUSTER", "variable");
    environment.put("LOGVANE_RUN", "variable");
    system.put("logvane.run", "property");
    system.put("logvane.token", "property");
    system.put("sun.java.command", "Main --configDir " + folder + " -D logvane.token=argument -Dother=1");

    Settings settings = new Settings(system, environment);
    assertEquals("http://file", settings.url);
    assertEquals("variable", settings.cluster);
    assertEquals("property", settings.run);
    assertEquals("argument", settings.token);
  }

  @Test
  void theProcessIsNamedAsTheKafkaKeyIs() {
    system.put("log.file", "/log/a.log");
    Settings settings = new Settings(system, environment);
    assertEquals(settings.host + ":/log/a.log", settings.process);
    assertNull(settings.url);

    environment.put("CONTAINER_ID", "container_1");
    assertEquals("container_1", new Settings(system, environment).process);
  }

  @ParameterizedTest
  @CsvSource({
    "runtime.taskexecutor.TaskManagerRunner --configDir ., TASK_MANAGER",
    "yarn.YarnTaskExecutorRunner, TASK_MANAGER",
    "kubernetes.taskmanager.KubernetesTaskExecutorRunner, TASK_MANAGER",
    "yarn.entrypoint.YarnSessionClusterEntrypoint, SESSION_JOB_MANAGER",
    "container.entrypoint.StandaloneApplicationClusterEntryPoint, APPLICATION_JOB_MANAGER",
    "kubernetes.entrypoint.KubernetesApplicationClusterEntrypoint, APPLICATION_JOB_MANAGER",
    "client.cli.CliFrontend run TaskManager.jar, COMMAND_LINE",
    "table.gateway.SqlGateway, OTHER"
  })
  void theMainClassTellsTheRole(String command, Role role) {
    assertEquals(role, Role.of("org.apache.flink." + command));
  }
}
