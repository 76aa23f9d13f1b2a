package dev.logvane.ship;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.logvane.support.Jvm;
import dev.logvane.support.Logging;
import dev.logvane.support.MockLogvane;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import org.apache.logging.log4j.LogManager;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WholeProcessTest {
  private static final int LINES = 1000;

  public static final class LogsAndExits {
    public static void main(String[] args) {
      for (int i = 0; i < LINES; i++) {
        LogManager.getLogger("job").info("line {}", i);
      }
      System.exit(1);
    }
  }

  @ParameterizedTest(name = "log4j''s shutdown hook: {0}")
  @ValueSource(booleans = {true, false})
  void theLastLinesAreDeliveredAtExit(boolean hook) throws Exception {
    try (MockLogvane logvane = new MockLogvane()) {
      String url = "-Dlogvane.url=" + logvane.url();
      Jvm.run(LogsAndExits.class, Logging.fragment("direct"), url, "-Dlog4j.shutdownHookEnabled=" + hook);
      assertEquals(LINES, logvane.saying("line ").size());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "kafka", "keyed", "kafka-no-jar"})
  void withEverythingDownTheProgramEndsAndItsFileIsWhole(String name) throws Exception {
    // Bound and not listening, so that the port is ours and refuses connections.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0));
      String address = "127.0.0.1:" + closed.getLocalPort();
      String fragment = Logging.fragment(name).replace("@KAFKA_BROKERS@", address).replace("@KAFKA_TOPIC@", "logs");
      List<String> file = Jvm.run(LogsAndExits.class, fragment, "-Dlogvane.url=http://" + address);
      assertEquals(LINES, file.stream().filter(line -> line.startsWith("INFO job - line ")).count());
    }
  }
}
