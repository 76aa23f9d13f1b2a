package dev.logvane.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.junit.jupiter.api.Test;

class OutboxTest {
  /** Room for four lines of two characters. */
  private final Outbox outbox = new Outbox(4 * 74);

  private long dropped;

  private void offer(Level level, String text) {
    if (outbox.isFull() && !outbox.makeRoomFor(level, count -> dropped += count)) {
      dropped++;
    } else {
      outbox.add(level, text.getBytes(UTF_8));
    }
  }

  private List<String> takeAll() {
    List<String> lines = new ArrayList<>();
    List<byte[]> batch = outbox.take();
    batch.forEach(line -> lines.add(new String(line, UTF_8)));
    outbox.release(batch);
    assertTrue(outbox.isEmpty());
    return lines;
  }

  @Test
  void theLowestLevelGivesWayFirstAndTheRestStaysInOrder() {
    offer(Level.INFO, "i1");
    offer(Level.DEBUG, "d1");
    offer(Level.INFO, "i2");
    offer(Level.DEBUG, "d2");
    offer(Level.DEBUG, "d3");
    offer(Level.WARN, "w1");
    offer(Level.ERROR, "e1");
    offer(Level.FATAL, "f1");
    assertEquals(Arrays.asList("i1", "w1", "e1", "f1"), takeAll());
    assertEquals(4, dropped);
  }

  @Test
  void aLineNeverPushesOutOneOfItsOwnLevel() {
    for (int number = 1; number <= 5; number++) {
      offer(Level.ERROR, "e" + number);
    }
    assertEquals(Arrays.asList("e1", "e2", "e3", "e4"), takeAll());
    assertEquals(1, dropped);
  }
}
