import static java.nio.charset.StandardCharsets.UTF_8;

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
    String[] parts = new String(event.getBody(), UTF_8).split(" ", 2);
    if (parts.length < 2) {
      return List.of();
    }
    Put row = new Put((parts[0] + "." + event.getHeaders().get("offset")).getBytes(UTF_8));
    return List.of(row.addColumn(family, "body".getBytes(UTF_8), parts[1].getBytes(UTF_8)));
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
