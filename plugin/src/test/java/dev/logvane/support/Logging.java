package dev.logvane.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.UUID;
import org.apache.logging.log4j.LogManager;

/** Configures log4j with the very fragments that users are given. */
public final class Logging {
  public static final String TOKEN = "secret-token-1";

  private static final String FLINK_LIKE =
      String.join(
          "\n",
          "rootLogger.level = INFO",
          "rootLogger.appenderRef.file.ref = File",
          "appender.file.type = File",
          "appender.file.name = File",
          "appender.file.append = false",
          "appender.file.fileName = ${sys:log.file}",
          "appender.file.layout.type = PatternLayout",
          "appender.file.layout.pattern = %p %c - %m%n");

  private Logging() {}

  /** Call this before anything in the JVM has logged. */
  public static MockLogvane toMock(String... moreSettings) {
    MockLogvane mock = new MockLogvane();
    System.setProperty("logvane.url", mock.url());
    System.setProperty("logvane.cluster", "test");
    System.setProperty("logvane.token", TOKEN);
    System.setProperty("log.file", "target/test-logs/" + UUID.randomUUID() + ".log");
    System.setProperty("log4j.configurationFile", settings(fragment("direct") + String.join("\n", moreSettings)));
    LogManager.getRootLogger();
    return mock;
  }

  /** Returns when everything that was logged before has arrived. */
  public static void drain(MockLogvane mock) {
    String mark = "mark " + UUID.randomUUID();
    LogManager.getLogger("drain").info(mark);
    Await.until(() -> !mock.saying(mark).isEmpty());
  }

  public static String fragment(String name) {
    try {
      return new String(Files.readAllBytes(Paths.get("log4j", name + ".properties")), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the file's path. */
  public static String settings(String fragment) {
    try {
      Path file = Files.createTempFile(Files.createDirectories(Paths.get("target/test-logs")), "log4j", ".properties");
      return Files.write(file, (FLINK_LIKE + fragment).getBytes(UTF_8)).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
