package dev.logvane.examples.orders;

import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a line of CSV into an order, or drops it. */
final class ParseOrder implements FlatMapFunction<String, Order> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(ParseOrder.class);

  @Override
  public void flatMap(String line, Collector<Order> out) {
    Order order;
    try {
      order = parse(line);
    } catch (IllegalArgumentException e) {
      LOG.warn("Skipping a malformed line: {}", line, e);
      return;
    }
    if (order.cents() % 10 == 0) {
      LOG.trace("Raw line of order {}: {}", order.id(), line);
    }
    LOG.info("Received order {} from {}: {}", order.id(), order.city(), order.toJson());
    Steps.LOG.debug("Split {} characters into the fields of {}", line.length(), order);
    out.collect(order);
  }

  private static Order parse(String line) {
    String[] fields = line.split(",");
    try {
      return new Order(
          fields[0], fields[1], fields[2], Integer.parseInt(fields[3]), Long.parseLong(fields[4]));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("Order " + fields[0] + " has a bad number", e);
    }
  }
}
