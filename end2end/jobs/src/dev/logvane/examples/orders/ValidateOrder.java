package dev.logvane.examples.orders;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends empty orders to a side output. */
final class ValidateOrder extends ProcessFunction<Order, Order> {
  static final OutputTag<Order> REJECTED =
      new OutputTag<>("rejected", TypeInformation.of(Order.class));

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(ValidateOrder.class);

  @Override
  public void processElement(Order order, Context context, Collector<Order> out) {
    if (order.items() == 0) {
      LOG.warn("订单 {} 校验失败：商品数量为 0", order.id());
      context.output(REJECTED, order);
      return;
    }
    if (order.items() == 5) {
      LOG.debug("Order {} is valid, and at the limit of 5 items", order.id());
    }
    Steps.LOG.debug("Order {} passed the rule items > 0 with {}", order.id(), order.items());
    out.collect(order);
  }
}
