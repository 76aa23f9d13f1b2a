package dev.logvane.examples.orders;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands for a table that is written at each checkpoint. */
final class WarehouseWriter implements SinkWriter<String> {
  private static final Logger LOG = LoggerFactory.getLogger(WarehouseWriter.class);

  private int buffered;

  /** A lambda, because the type of its parameter differs between Flink 1 and 2. */
  @SuppressWarnings("deprecation")
  static Sink<String> sink() {
    return context -> new WarehouseWriter();
  }

  @Override
  public void write(String row, Context context) {
    buffered++;
    LOG.debug("Buffered {}", row);
  }

  @Override
  public void flush(boolean endOfInput) {
    if (buffered > 0) {
      LOG.info("Flushed {} rows to revenue_by_city", buffered);
      buffered = 0;
    }
  }

  @Override
  public void close() {}
}
