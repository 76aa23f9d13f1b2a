package dev.logvane.ship;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.logvane.core.Health;
import dev.logvane.support.Await;
import dev.logvane.support.Logging;
import dev.logvane.support.MockLogvane;
import dev.logvane.support.MockLogvane.Batch;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.logging.log4j.core.LoggerContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpAppenderTest {
  private static final MockLogvane LOGVANE = Logging.toMock("appender.logvane.queueBytes = 6000000");
  private static final Logger LOG = LogManager.getLogger("job");

  private final long droppedBefore = Health.DROPPED.sum();

  @AfterEach
  void numbersHaveNoHolesAndAResendIsTheSame() {
    Map<String, Integer> nextBySource = new HashMap<>();
    Map<String, Batch> firstTry = new HashMap<>();
    for (Batch batch : LOGVANE.batches) {
      String[] sourceAndPosition = batch.query.split("&position=");
      int position = Integer.parseInt(sourceAndPosition[1]);
      assertEquals(nextBySource.getOrDefault(sourceAndPosition[0], 0), position);
      assertEquals(firstTry.computeIfAbsent(batch.query, query -> batch).lines, batch.lines);
      assertEquals("Bearer " + Logging.TOKEN, batch.authorization);
      assertTrue(batch.lines.stream().mapToInt(line -> line.length() + 1).sum() <= 4 << 20);
      if (batch.status == 200) {
        nextBySource.put(sourceAndPosition[0], position + batch.lines.size());
      }
    }
  }

  @Test
  void aFailedBatchIsSentAgain() {
    LOGVANE.nextStatuses.addAll(Arrays.asList(503, 408, 401, 302));
    LOG.info("retried 订单");
    Logging.drain(LOGVANE);
    assertEquals(1, LOGVANE.saying("retried 订单").size());
    assertEquals(droppedBefore, Health.DROPPED.sum());
  }

  @Test
  void aSecondLoggerContextSharesTheQueueAndMayEndBeforeTheFirst() {
    try (LoggerContext other = new LoggerContext("as for Flink's RPC classes")) {
      other.start();
      other.getLogger("rpc").info("from another context");
      assertEquals(1, Thread.getAllStackTraces().keySet().stream().filter(HttpAppenderTest::isCourier).count());
    }
    Logging.drain(LOGVANE);
    assertEquals(1, LOGVANE.saying("from another context").size());
  }

  private static boolean isCourier(Thread thread) {
    return thread.getName().equals("logvane-courier");
  }

  @Test
  void aRefusedBatchIsCountedAndItsSourceRetired() {
    Logging.drain(LOGVANE);
    LOGVANE.nextStatuses.addAll(Arrays.asList(400, 400));
    LOG.info("refused");
    Await.until(() -> !LOGVANE.saying("Dropped 1 log lines").isEmpty());

    Batch refused = LOGVANE.batches.stream().filter(batch -> batch.status == 400).findFirst().get();
    Batch next = LOGVANE.batches.get(LOGVANE.batches.indexOf(refused) + 1);
    assertNotEquals(refused.query.split("&")[0], next.query.split("&")[0]);
  }

  @Test
  void linesWhoseNumbersAreRefusedGoOutUnderANewSource() {
    Logging.drain(LOGVANE);
    LOGVANE.nextStatuses.add(400);
    LOG.info("renumbered");
    Logging.drain(LOGVANE);
    assertEquals(1, LOGVANE.saying("renumbered").size());
    assertEquals(droppedBefore, Health.DROPPED.sum());
  }

  @Test
  void whatAFullQueueDropsIsCountedExactlyAndReported() {
    LOGVANE.usualStatus = 503;
    String filler = new String(new char[1000]).replace('\0', 'x');
    for (int i = 0; i < 10_000; i++) {
      LOG.info("flood {}", filler);
    }
    LOG.error("grave {}", filler);
    long dropped = Health.DROPPED.sum() - droppedBefore;
    assertTrue(dropped > 0);

    LOGVANE.usualStatus = 200;
    Await.until(() -> !LOGVANE.saying("Dropped " + dropped + " log lines").isEmpty());
    assertEquals(1, LOGVANE.saying("grave").size());
    assertEquals(10_000 - dropped, LOGVANE.saying("flood").size());
    LOGVANE.switchOn("'targets':[]");
    assertEquals(Health.DROPPED.sum(), LOGVANE.lastPoll.number("dropped"));
  }
}
