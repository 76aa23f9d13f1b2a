package dev.logvane.examples.orders;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands for a queue of orders that someone must look at. */
final class DeadLetterWriter implements SinkWriter<Order> {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterWriter.class);

  /** A lambda, because the type of its parameter differs between Flink 1 and 2. */
  @SuppressWarnings("deprecation")
  static Sink<Order> sink() {
    return context -> new DeadLetterWriter();
  }

  @Override
  public void write(Order order, Context context) {
    LOG.info(
        "Parked order {} for review\n  customer: {}\n  city:     {}\n  reason:   no items",
        order.id(),
        order.customer(),
        order.city());
  }

  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public void close() {}
}
