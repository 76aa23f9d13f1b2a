package dev.logvane.tags;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.logvane.core.JsonObject;
import dev.logvane.support.Logging;
import dev.logvane.support.MockLogvane;
import org.apache.flink.client.ClientUtils;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

class MainTagsTest {
  private static final MockLogvane LOGVANE = Logging.toMock();
  private static final Logger LOG = LoggerFactory.getLogger(MainTagsTest.class);

  public static final class Program {
    public static void main(String[] args) {
      LOG.info("building {}", args[0]);
      MDC.put("where", "mine.7");
      LOG.info("own {}", args[0]);
      MDC.remove("where");
    }
  }

  @Test
  void theSubmissionsRunIdTagsMainAndEndsWithIt() throws Exception {
    submit("given", "release-42");
    LOG.info("afterwards");
    Logging.drain(LOGVANE);

    assertEquals("release-42.0", only("building given").string("where"));
    assertEquals("release-42", only("building given").string("run"));
    assertEquals("mine.7", only("own given").string("where"));
    assertEquals("release-42", only("own given").string("run"));
    assertNull(only("afterwards").string("run"));
  }

  @Test
  void eachSubmissionWithoutOneGetsItsOwn() throws Exception {
    submit("first", null);
    submit("second", null);
    Logging.drain(LOGVANE);

    String run = only("building first").string("run");
    assertTrue(run.matches("run-\\d{4}-\\d{4}-[0-9a-z]{6}"), run);
    assertEquals(run, only("own first").string("run"));
    assertNotEquals(run, only("building second").string("run"));
  }

  private static void submit(String argument, String run) throws Exception {
    Configuration settings = new Configuration();
    if (run != null) {
      settings.setString("logvane.run", run);
    }
    PackagedProgram program =
        PackagedProgram.newBuilder().setEntryPointClassName(Program.class.getName()).setArguments(argument).build();
    ClientUtils.executeProgram(new DefaultExecutorServiceLoader(), settings, program, false, true);
  }

  private static JsonObject only(String message) {
    assertEquals(1, LOGVANE.saying(message).size());
    return LOGVANE.saying(message).get(0);
  }
}
