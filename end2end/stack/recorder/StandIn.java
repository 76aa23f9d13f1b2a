import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.GZIPInputStream;

/** Answers the jar in Logvane's place: keeps what it posts, and switches DEBUG on for some jobs. */
final class StandIn implements AutoCloseable {
  private static final Duration HOLD = Duration.ofSeconds(2);

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final byte[] switches;

  /** By source and position, so that a resend adds nothing. */
  private final Map<String, String> batches = new LinkedHashMap<>();

  StandIn(URI url, List<String> jobsToDebug) throws IOException {
    List<Map<String, String>> targets = jobsToDebug.stream().map(id -> Map.of("job", id)).toList();
    Map<String, Object> debug =
        Map.of("id", "demo", "level", "DEBUG", "remaining_ms", 10_000, "targets", targets);
    switches =
        new ObjectMapper().writeValueAsBytes(Map.of("version", "demo", "switches", List.of(debug)));

    server = HttpServer.create(new InetSocketAddress(url.getHost(), url.getPort()), 0);
    server.setExecutor(threads);
    server.createContext(url.getPath() + "/api/v1/ingest", this::ingest);
    server.createContext(url.getPath() + "/api/v1/debug/poll", this::poll);
    server.start();
  }

  synchronized List<String> lines() {
    return batches.values().stream().flatMap(String::lines).toList();
  }

  private synchronized void ingest(HttpExchange exchange) throws IOException {
    InputStream body = exchange.getRequestBody();
    if (exchange.getRequestHeaders().containsKey("Content-Encoding")) {
      body = new GZIPInputStream(body);
    }
    batches.put(exchange.getRequestURI().getQuery(), new String(body.readAllBytes(), UTF_8));
    reply(exchange, "{}".getBytes(UTF_8));
  }

  private void poll(HttpExchange exchange) throws IOException {
    if (new String(exchange.getRequestBody().readAllBytes(), UTF_8).contains("\"demo\"")) {
      LockSupport.parkNanos(HOLD.toNanos());
    }
    reply(exchange, switches);
  }

  private static void reply(HttpExchange exchange, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
