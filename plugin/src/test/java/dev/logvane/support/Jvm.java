package dev.logvane.support;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

public final class Jvm {
  private Jvm() {}

  /** Runs a program to its end with this log4j fragment, and returns the lines of its log file. */
  public static List<String> run(Class<?> program, String fragment, String... options)
      throws IOException, InterruptedException {
    String settings = Logging.settings(fragment);
    Path log = Paths.get(settings + ".log");
    List<String> command = new ArrayList<>(Arrays.asList(options));
    command.add(0, Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(Arrays.asList("-XX:TieredStopAtLevel=1", "-Dlog4j.configurationFile=" + settings));
    command.addAll(Arrays.asList("-Dlog.file=" + log, "-cp", System.getProperty("java.class.path"), program.getName()));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Paths.get(settings + ".out").toFile())
            .start();
    try {
      assertTrue(process.waitFor(45, TimeUnit.SECONDS), program + " did not end");
    } finally {
      process.destroyForcibly();
    }
    return Files.readAllLines(log);
  }
}
