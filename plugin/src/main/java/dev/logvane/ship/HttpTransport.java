package dev.logvane.ship;

import dev.logvane.core.Server;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;

/** Posts numbered lines, so that the server can tell a resend. */
final class HttpTransport implements Transport {
  private final Server server;
  private String source;
  private long position;

  HttpTransport(Server server) {
    this.server = server;
  }

  @Override
  public String destination() {
    return "Logvane";
  }

  /** A process has one logvane.url. */
  @Override
  public Object route() {
    return HttpTransport.class;
  }

  @Override
  public int deliver(List<byte[]> batch) throws IOException {
    // A source that has sent before may be refused for its numbers, and a new one cannot be.
    boolean hasSentBefore = position > 0;
    return post(batch) || (hasSentBefore && post(batch)) ? 0 : batch.size();
  }

  /** False if the server refuses these lines from this source for good. */
  private boolean post(List<byte[]> batch) throws IOException {
    if (source == null) {
      source = "jar-" + UUID.randomUUID();
    }
    ByteBuffer body = ByteBuffer.allocate(batch.stream().mapToInt(line -> line.length).sum());
    batch.forEach(body::put);
    try {
      server.postLines("ingest?source=" + source + "&position=" + position, body.array());
    } catch (Server.Refusal refusal) {
      if (refusal.status != HttpURLConnection.HTTP_BAD_REQUEST
          && refusal.status != HttpURLConnection.HTTP_ENTITY_TOO_LARGE) {
        throw refusal;
      }
      // Going on would either leave a hole or give these lines' numbers to others.
      source = null;
      position = 0;
      return false;
    }
    position += batch.size();
    return true;
  }
}
