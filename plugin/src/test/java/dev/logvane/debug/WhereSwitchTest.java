package dev.logvane.debug;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.logvane.support.Await;
import dev.logvane.support.Logging;
import dev.logvane.support.MockLogvane;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

@TestMethodOrder(OrderAnnotation.class)
class WhereSwitchTest {
  private static final MockLogvane LOGVANE =
      Logging.toMock(
          Logging.fragment("keyed"),
          "rootLogger.appenderRef.keyed.ref = Keyed",
          "appender.keyed.type = File",
          "appender.keyed.name = Keyed",
          "appender.keyed.fileName = ${sys:log.file}.keyed",
          "appender.keyed.layout.type = PatternLayout",
          "appender.keyed.layout.pattern = %X{where}.%X{subTaskIndex} %level %msg%n",
          "appender.keyed.filter.marked.type = ContextMapFilter",
          "appender.keyed.filter.marked.onMismatch = DENY",
          "appender.keyed.filter.marked.pair.type = KeyValuePair",
          "appender.keyed.filter.marked.pair.key = collect_log",
          "appender.keyed.filter.marked.pair.value = true");

  @Test
  void aNodeIsNotItsLongerNamesakeAndARunIsAllOfItsNodes() {
    LOGVANE.switchOn("'targets':[{'run':'r1','node':'1'}]");
    assertTrue(isOn("r1.1", 1, "job"));
    assertFalse(isOn("r1.10", 1, "job"));

    LOGVANE.switchOn("'targets':[{'run':'r1'}]");
    assertTrue(isOn("r1.10", 1, "job"));
    assertFalse(isOn("r10.1", 1, "job"));
    assertFalse(LoggerFactory.getLogger("job").isTraceEnabled());
  }

  @Test
  void aSubtaskCountsFromZeroAndTheJobsOwnFromOne() {
    LOGVANE.switchOn("'subtask':1,'targets':[{'run':'r1'}]");
    assertTrue(isOn("r1.1", 2, "job"));
    assertFalse(isOn("r1.1", 1, "job"));
  }

  @Test
  void frameworksAreLeftOutUnlessNamed() {
    LOGVANE.switchOn("'logger':'org','targets':[{'run':'r1'}]");
    assertTrue(isOn("r1.1", 1, "org.shop.Cart"));
    assertFalse(isOn("r1.1", 1, "com.shop.Cart"));
    assertFalse(isOn("r1.1", 1, "org.apache.kafka.Fetcher"));

    LOGVANE.switchOn("'logger':'org.apache.kafka','targets':[{'run':'r1'}]");
    assertTrue(isOn("r1.1", 1, "org.apache.kafka.Fetcher"));
  }

  @Test
  void linesAndTheirDropsPassTheKeyedFilter() {
    LOGVANE.switchOn("'rate':2,'targets':[{'run':'keyed','node':'3'}]");
    Logger log = LoggerFactory.getLogger("job");
    mark("keyed.3", 2);
    for (int i = 0; i < 10; i++) {
      if (log.isDebugEnabled()) {
        log.debug("line {}", i);
      }
    }
    log.info("never capped");
    MDC.clear();

    Await.until(() -> keyedLines().stream().anyMatch(line -> line.startsWith("keyed.3.2 WARN Dropped")));
    List<String> lines = keyedLines().stream().filter(line -> !line.contains("WARN")).collect(Collectors.toList());
    assertEquals("[keyed.3.2 DEBUG line 0, keyed.3.2 DEBUG line 1, keyed.3.2 INFO never capped]", lines.toString());
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aSwitchEndsByItselfWhenTheServerHasGone() {
    LOGVANE.switchOn("'remaining_ms':3000,'targets':[{'run':'r1'}]");
    LOGVANE.close();
    assertTrue(isOn("r1.1", 1, "job"));
    Await.until(() -> Switchboard.active.length == 0);
    assertFalse(isOn("r1.1", 1, "job"));
  }

  private static boolean isOn(String where, int subTaskIndex, String logger) {
    mark(where, subTaskIndex);
    try {
      return LoggerFactory.getLogger(logger).isDebugEnabled();
    } finally {
      MDC.clear();
    }
  }

  private static void mark(String where, int subTaskIndex) {
    MDC.put("where", where);
    MDC.put("subTaskIndex", String.valueOf(subTaskIndex));
    MDC.put("collect_log", "true");
  }

  private static List<String> keyedLines() {
    try {
      return Files.readAllLines(Paths.get(System.getProperty("log.file") + ".keyed"));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
