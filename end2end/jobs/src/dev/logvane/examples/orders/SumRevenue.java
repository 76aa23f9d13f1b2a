package dev.logvane.examples.orders;

import java.time.Instant;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds up one city's orders in a window, as a row of JSON. */
final class SumRevenue extends ProcessWindowFunction<Order, String, String, TimeWindow> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(SumRevenue.class);

  @Override
  public void process(String city, Context context, Iterable<Order> orders, Collector<String> out) {
    int count = 0;
    long cents = 0;
    for (Order order : orders) {
      count++;
      cents += order.cents();
    }
    Instant end = Instant.ofEpochMilli(context.window().getEnd());
    LOG.info("{} 截至 {} 的窗口：{} 笔订单，共 {} 分", city, end, count, cents);
    out.collect(
        "{\"city\":\"%s\",\"until\":\"%s\",\"orders\":%d,\"cents\":%d}"
            .formatted(city, end, count, cents));
  }
}
