package dev.logvane.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.logvane.core.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;

/** The server's side of the two requests that the jar makes. */
public final class MockLogvane implements AutoCloseable {
  public static final class Batch {
    public String query;
    public String authorization;
    public List<String> lines;
    public int status;
  }

  public final List<Batch> batches = new CopyOnWriteArrayList<>();
  /** The answers to the next batches. After these comes `usualStatus`. */
  public final Queue<Integer> nextStatuses = new ConcurrentLinkedQueue<>();

  public volatile int usualStatus = 200;
  public volatile JsonObject lastPoll = JsonObject.parse("{}");

  private final Queue<JsonObject> records = new ConcurrentLinkedQueue<>();
  private final HttpServer server;
  private String switches = "";
  private int version;

  public MockLogvane() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(Executors.newCachedThreadPool());
    server.createContext("/base/api/v1/ingest", this::ingest);
    server.createContext("/base/api/v1/debug/poll", this::poll);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/base";
  }

  public List<JsonObject> records(Predicate<JsonObject> wanted) {
    return records.stream().filter(wanted).collect(Collectors.toList());
  }

  public List<JsonObject> saying(String start) {
    return records(record -> record.string("message").startsWith(start));
  }

  /** Returns once the jar has acknowledged it. The fields are JSON with single quotes. */
  public String switchOn(String fields) {
    String id;
    synchronized (this) {
      id = "switch-" + ++version;
      switches = ("{'id':'" + id + "','remaining_ms':60000,'news':[{}]," + fields + "}").replace('\'', '"');
      notifyAll();
    }
    Await.until(() -> lastPoll.list(String.class, "applied").contains(id));
    return id;
  }

  public void switchOff() {
    synchronized (this) {
      version++;
      switches = "";
      notifyAll();
    }
    Await.until(() -> lastPoll.list(String.class, "applied").isEmpty());
  }

  private void ingest(HttpExchange exchange) throws IOException {
    Batch batch = new Batch();
    batch.query = exchange.getRequestURI().getQuery();
    batch.authorization = exchange.getRequestHeaders().getFirst("Authorization");
    batch.lines = linesOf(exchange);
    Integer scripted = nextStatuses.poll();
    batch.status = scripted != null ? scripted : usualStatus;
    batches.add(batch);
    if (batch.status == 200) {
      batch.lines.forEach(line -> records.add(JsonObject.parse(line)));
    }
    reply(exchange, batch.status, "{}");
  }

  private void poll(HttpExchange exchange) throws IOException {
    JsonObject request = JsonObject.parse(linesOf(exchange).get(0));
    lastPoll = request;
    String answer;
    synchronized (this) {
      try {
        if (request.string("version").equals("v" + version)) {
          wait(10_000);
        }
      } catch (InterruptedException e) {
        throw new IOException(e);
      }
      answer = "{\"version\":\"v" + version + "\",\"switches\":[" + switches + "]}";
    }
    reply(exchange, 200, answer);
  }

  private static List<String> linesOf(HttpExchange exchange) throws IOException {
    boolean packed = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
    InputStream body = packed ? new GZIPInputStream(exchange.getRequestBody()) : exchange.getRequestBody();
    return new BufferedReader(new InputStreamReader(body, UTF_8)).lines().collect(Collectors.toList());
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
