package dev.logvane.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.logvane.core.JsonObject;
import dev.logvane.core.Settings;
import java.io.IOException;
import java.util.Collections;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.message.SimpleMessage;
import org.apache.logging.log4j.util.SortedArrayStringMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordLayoutTest {
  private static final String JOB = "0123456789abcdef0123456789abcdef";

  static {
    System.setProperty("logvane.process", "p1");
    System.setProperty("logvane.token", "secret-token-1");
  }

  @Test
  void whatIsNotKnownIsLeftOut() {
    String expected =
        "{'logvane':1,'time':5,'level':'INFO','process':'p1','host':'" + Settings.PROCESS.host
            + "','thread':'t','logger':'job','message':'a\\nb\\t\\u0001\\\\ 订单'}\n";
    assertEquals(expected.replace('\'', '"'), line(event("a\nb\t\u0001\\ 订单"), false));
  }

  @Test
  void aJobsOwnKeysWinOrFillIn() {
    JsonObject record = read(event("", "where", "r.3", "logvane.where", "run-1.0", "subTaskIndex", "2", "user", "7"));
    assertEquals("r.3", record.string("where"));
    assertEquals(1, record.number("subtask"));
    assertEquals("{user=7}", record.object("mdc").toString());

    assertEquals(4, read(event("", "logvane.subtask", "4", "subTaskIndex", "2")).number("subtask"));
    assertNull(read(event("", "subTaskIndex", "0")).number("subtask"));
    assertEquals(JOB, read(event("", "flink-job-id", JOB)).string("job"));
  }

  @Test
  void flinksWordOfASubmissionLinksTheRunToItsJob() {
    for (String message : new String[] {"Job " + JOB + " is submitted.", "Submitting job 'a (b)' (" + JOB + ")."}) {
      Log4jLogEvent.Builder event = event(message, "logvane.where", "r.0");
      assertNull(read(event).string("job"));
      assertEquals(JOB, read(event.setLoggerName("org.apache.flink.client.Any")).string("job"));
    }
  }

  @Test
  void theLineNumberIsThereOnlyIfAskedFor() {
    Log4jLogEvent.Builder event = event("").setSource(new StackTraceElement("A", "b", "A.java", 12));
    assertNull(read(event).number("line"));
    assertEquals(12, JsonObject.parse(line(event, true)).number("line"));
  }

  @Test
  void theTokenIsBlottedOut() {
    assertEquals("-Dlogvane.token=******", read(event("-Dlogvane.token=secret-token-1")).string("message"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "订", "\u0001", "\"", "\uD83D\uDE00"})
  void aHugeEventIsCutInTheMiddleAndKeepsItsRootCause(String unit) {
    String huge = String.join("", Collections.nCopies(1_100_000, unit));
    Throwable thrown = new IllegalStateException("outer", new IOException("the root cause"));
    byte[] bytes = line(event("start " + huge, "big", huge).setThrown(thrown), false).getBytes(UTF_8);

    assertTrue(bytes.length <= RecordLayout.MAX_LINE_BYTES && bytes.length > RecordLayout.MAX_LINE_BYTES * 0.9);
    String message = JsonObject.parse(new String(bytes, UTF_8)).string("message");
    assertTrue(message.startsWith("start " + unit));
    assertTrue(message.contains(unit + " [... ") && message.contains("characters cut by Logvane ...] " + unit));
    assertTrue(message.contains("\nCaused by: java.io.IOException: the root cause\n"));
    assertFalse(message.endsWith("\n"));
  }

  private static Log4jLogEvent.Builder event(String message, String... keysAndValues) {
    SortedArrayStringMap context = new SortedArrayStringMap();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      context.putValue(keysAndValues[i], keysAndValues[i + 1]);
    }
    return Log4jLogEvent.newBuilder()
        .setTimeMillis(5)
        .setLevel(Level.INFO)
        .setThreadName("t")
        .setLoggerName("job")
        .setMessage(new SimpleMessage(message))
        .setContextData(context);
  }

  private static String line(Log4jLogEvent.Builder event, boolean location) {
    return RecordLayout.create(location).toSerializable(event.build());
  }

  private static JsonObject read(Log4jLogEvent.Builder event) {
    return JsonObject.parse(line(event, false));
  }
}
