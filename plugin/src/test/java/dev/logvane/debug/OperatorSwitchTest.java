package dev.logvane.debug;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.logvane.core.JsonObject;
import dev.logvane.support.Await;
import dev.logvane.support.Logging;
import dev.logvane.support.MockLogvane;
import dev.logvane.support.RunningJob;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperatorSwitchTest {
  private static final MockLogvane LOGVANE = Logging.toMock();

  private static RunningJob job;
  private static RunningJob twin;

  private final long start = System.currentTimeMillis();

  @BeforeAll
  static void startTwins() throws Exception {
    job = new RunningJob(1_000_000, false);
    twin = new RunningJob(1_000_000, false);
    Await.until(() -> LOGVANE.lastPoll.list(String.class, "jobs").containsAll(Arrays.asList(job.id, twin.id)));
    Await.until(() -> LOGVANE.saying("truth after-async").stream().anyMatch(twin::wrote));
  }

  @AfterAll
  static void cancel() throws Exception {
    job.client.cancel().get();
    twin.client.cancel().get();
  }

  @AfterEach
  void switchOff() {
    LOGVANE.switchOff();
    Logging.drain(LOGVANE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lambda", "second", "left", "borrower", "pool", "mark-b", "timers", "after-async"})
  void oneOperatorSpeaksAndNoNeighbourOrTwin(String label) {
    LOGVANE.switchOn("'level':'DEBUG','targets':[" + operator(label) + "]");
    Await.until(() -> extraLines().size() >= 20);

    assertEquals(setOf("detail " + label), messages());
    assertTrue(extraLines().stream().allMatch(job::wrote));
  }

  @Test
  void aChainAtTraceSpeaksWithAllOfItsOperators() {
    LOGVANE.switchOn("'level':'TRACE','targets':[{'job':'" + job.id + "','vertex':'" + job.vertexOf("timers") + "'}]");
    Await.until(() -> extraLines().size() >= 100);

    Set<String> expected = new TreeSet<>();
    for (String label : Arrays.asList("timers", "after-timers", "async", "after-async")) {
      expected.addAll(setOf("detail " + label, "minutiae " + label));
    }
    assertEquals(expected, messages());
  }

  @Test
  void flinkSpeaksOnlyWhenAsked() {
    LOGVANE.switchOn("'flink':true,'targets':[{'job':'" + job.id + "'}]");
    Await.until(() -> extraLines().stream().anyMatch(line -> line.string("logger").startsWith("org.apache.flink.")));
  }

  @Test
  void dropsOverTheRateAreReportedOnTheOperator() {
    LOGVANE.switchOn("'rate':3,'targets':[" + operator("right") + "]");
    Await.until(() -> !LOGVANE.saying("Dropped ").isEmpty());

    JsonObject report = LOGVANE.saying("Dropped ").get(0);
    assertEquals("WARN", report.string("level"));
    assertEquals(job.id, report.string("job"));
    assertEquals(job.positionOf("right"), report.number("operator"));
    assertTrue(extraLines().size() <= 3 * (1 + (System.currentTimeMillis() - start) / 1000));
  }

  private static String operator(String label) {
    return "{'job':'" + job.id + "','vertex':'" + job.vertexOf(label) + "','operator':" + job.positionOf(label) + "}";
  }

  private List<JsonObject> extraLines() {
    return LOGVANE.records(line -> line.number("time") >= start && line.string("level").matches("DEBUG|TRACE"));
  }

  private Set<String> messages() {
    return extraLines().stream().map(line -> line.string("message")).collect(Collectors.toSet());
  }

  private static Set<String> setOf(String... items) {
    return new TreeSet<>(Arrays.asList(items));
  }
}
