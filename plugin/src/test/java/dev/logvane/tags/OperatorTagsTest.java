package dev.logvane.tags;

import static dev.logvane.support.RunningJob.labelIn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.logvane.core.Health;
import dev.logvane.core.JsonObject;
import dev.logvane.support.Await;
import dev.logvane.support.Logging;
import dev.logvane.support.MockLogvane;
import dev.logvane.support.RunningJob;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperatorTagsTest {
  private static final MockLogvane LOGVANE = Logging.toMock();
  private static final int RECORDS = 150;

  @ParameterizedTest(name = "object reuse: {0}")
  @ValueSource(booleans = {false, true})
  void linesAreOnTheirOperatorAndNeverOnAnother(boolean reuseObjects) throws Exception {
    long start = System.currentTimeMillis();
    RunningJob job = new RunningJob(RECORDS, reuseObjects);
    job.client.getJobExecutionResult().get();
    Logging.drain(LOGVANE);

    List<JsonObject> lines = since(start, "truth ");
    assertTrue(lines.size() > 12 * RECORDS);
    assertEquals(14, lines.stream().map(RunningJob::labelIn).distinct().count());
    List<JsonObject> unplaced = onChainOnly(job, lines);
    assertTrue(unplaced.size() <= 1, "only the line that shows the need for hooks may be unplaced: " + unplaced);

    List<JsonObject> openingAndClosing = since(start, "lifecycle ");
    assertEquals(14, openingAndClosing.size());
    assertEquals(0, onChainOnly(job, openingAndClosing).size());

    assertFalse(onChainOnly(job, since(start, "uncertain ")).isEmpty(), "one class twice, in a checkpoint");

    List<JsonObject> fromSharedPool = since(start, "shared ");
    assertEquals(2 * RECORDS, fromSharedPool.size());
    fromSharedPool.forEach(line -> assertNull(line.string("vertex"), line::toString));

    assertNull(Health.problem());
    Await.until(() -> RunningTask.jobs().isEmpty());
  }

  private static List<JsonObject> since(long start, String kind) {
    return LOGVANE.saying(kind).stream().filter(line -> line.number("time") >= start).collect(Collectors.toList());
  }

  /** Fails if any tag is wrong. */
  private static List<JsonObject> onChainOnly(RunningJob job, List<JsonObject> lines) {
    for (JsonObject line : lines) {
      assertEquals(job.id, line.string("job"), line::toString);
      assertEquals(job.vertexOf(labelIn(line)), line.string("vertex"), line::toString);
      assertEquals(0, line.number("subtask"));
      assertEquals(0, line.number("attempt"));
      if (line.number("operator") != null) {
        assertEquals(job.positionOf(labelIn(line)), line.number("operator"), line::toString);
      }
    }
    return lines.stream().filter(line -> line.number("operator") == null).collect(Collectors.toList());
  }
}
