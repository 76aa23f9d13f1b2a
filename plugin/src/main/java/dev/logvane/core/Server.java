package dev.logvane.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.zip.GZIPOutputStream;

/** Posts to Logvane's API, one request at a time. */
public final class Server {
  private static final int CONNECT_MILLIS = 3_000;
  /** Well above the 10 s for which a poll is held. */
  private static final int READ_MILLIS = 30_000;

  private static final int MAX_REPLY_BYTES = 4 << 20;
  private static final int COMPRESS_FROM_BYTES = 4096;

  private final String url;
  private final String token;
  private volatile HttpURLConnection inFlight;

  public Server(String url, String token) {
    this.url = url;
    this.token = token;
  }

  /** An answer other than 200. */
  public static final class Refusal extends IOException {
    private static final long serialVersionUID = 1L;

    public final int status;

    Refusal(int status) {
      super("HTTP " + status + (status == 401 || status == 403 ? "; check logvane.token" : ""));
      this.status = status;
    }
  }

  public String postJson(String path, String json) throws IOException {
    return post(open(path, "application/json"), json.getBytes(UTF_8));
  }

  public void postLines(String path, byte[] lines) throws IOException {
    HttpURLConnection connection = open(path, "application/x-ndjson");
    boolean compress = lines.length >= COMPRESS_FROM_BYTES;
    if (compress) {
      connection.setRequestProperty("Content-Encoding", "gzip");
    }
    post(connection, compress ? gzip(lines) : lines);
  }

  /** Makes the request that another thread waits for fail. */
  public void abort() {
    HttpURLConnection connection = inFlight;
    if (connection != null) {
      connection.disconnect();
    }
  }

  private HttpURLConnection open(String path, String contentType) throws IOException {
    if (!url.startsWith("http://") && !url.startsWith("https://")) {
      throw new IOException("logvane.url must start with http:// or https://");
    }
    HttpURLConnection connection;
    try {
      connection = (HttpURLConnection) new URI(url + "/api/v1/" + path).toURL().openConnection();
    } catch (URISyntaxException e) {
      throw new IOException("logvane.url is not a URL: " + e.getReason(), e);
    }
    connection.setConnectTimeout(CONNECT_MILLIS);
    connection.setReadTimeout(READ_MILLIS);
    // A redirect would turn the POST into a GET, whose 200 would pass for a receipt.
    connection.setInstanceFollowRedirects(false);
    connection.setDoOutput(true);
    connection.setRequestProperty("Content-Type", contentType);
    connection.setRequestProperty("Accept", "application/json");
    if (token != null) {
      // The JDK's own complaint would quote the token.
      if (!token.matches("[!-~]+")) {
        throw new IOException("logvane.token holds a character that no token has");
      }
      connection.setRequestProperty("Authorization", "Bearer " + token);
    }
    return connection;
  }

  private String post(HttpURLConnection connection, byte[] body) throws IOException {
    inFlight = connection;
    try {
      connection.setFixedLengthStreamingMode(body.length);
      try (OutputStream output = connection.getOutputStream()) {
        output.write(body);
      }
      int status = connection.getResponseCode();
      if (status != HttpURLConnection.HTTP_OK) {
        connection.disconnect();
        throw new Refusal(status);
      }
      try (InputStream input = connection.getInputStream()) {
        return read(input);
      }
    } finally {
      inFlight = null;
    }
  }

  private static String read(InputStream input) throws IOException {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    byte[] buffer = new byte[4096];
    for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
      reply.write(buffer, 0, count);
      if (reply.size() > MAX_REPLY_BYTES) {
        throw new IOException("the reply is too long to be Logvane's");
      }
    }
    return new String(reply.toByteArray(), UTF_8);
  }

  private static byte[] gzip(byte[] text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream(text.length / 8);
    try (OutputStream output = new FastGzip(packed)) {
      output.write(text);
    }
    return packed.toByteArray();
  }

  /** The processor time is the job's. */
  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream output) throws IOException {
      super(output, 8192);
      def.setLevel(1);
    }
  }
}
