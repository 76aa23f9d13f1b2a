import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import org.apache.flume.Context;
import org.apache.flume.Event;
import org.apache.flume.conf.ComponentConfiguration;
import org.apache.flume.sink.hbase2.HBase2EventSerializer;
import org.apache.hadoop.hbase.client.Increment;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Row;

/**
 * Makes a row of the Flume table. Its key is the text before the first space, a dot and the Kafka
 * offset; the column {@code body} holds the text after that space.
 */
public final class KeyedRowSerializer implements HBase2EventSerializer {
  private Event event;
  private byte[] family;

  @Override
  public void initialize(Event event, byte[] family) {
    this.event = event;
    this.family = family;
  }

  @Override
  public List<Row> getActions() {
    byte[] message = event.getBody();
    // This charset has one character for each byte.
    int space = new String(message, ISO_8859_1).indexOf(' ');
    if (space < 1) {
      return List.of();
    }
    String key = new String(message, 0, space, UTF_8) + "." + event.getHeaders().get("offset");
    byte[] body = Arrays.copyOfRange(message, space + 1, message.length);
    return List.of(new Put(key.getBytes(UTF_8)).addColumn(family, "body".getBytes(UTF_8), body));
  }

  @Override
  public List<Increment> getIncrements() {
    return List.of();
  }

  @Override
  public void configure(Context context) {}

  @Override
  public void configure(ComponentConfiguration configuration) {}

  @Override
  public void close() {}
}
