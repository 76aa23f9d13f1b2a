package dev.logvane.examples.orders;

import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins an order with its payment, whichever comes first, and gives up after a while. */
final class MatchPayment extends KeyedCoProcessFunction<String, Order, Payment, Order> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(MatchPayment.class);
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private transient ValueState<Order> waitingOrder;
  private transient ValueState<Payment> waitingPayment;

  @Override
  public void open(OpenContext context) {
    waitingOrder = getRuntimeContext().getState(new ValueStateDescriptor<>("order", Order.class));
    waitingPayment =
        getRuntimeContext().getState(new ValueStateDescriptor<>("payment", Payment.class));
    LOG.info("Matching orders with payments that come within {} s", PATIENCE.toSeconds());
  }

  @Override
  public void processElement1(Order order, Context context, Collector<Order> out)
      throws IOException {
    waitingOrder.update(order);
    match(context, out);
  }

  @Override
  public void processElement2(Payment payment, Context context, Collector<Order> out)
      throws IOException {
    if (payment.settled()) {
      waitingPayment.update(payment);
      match(context, out);
    }
  }

  @Override
  public void onTimer(long time, OnTimerContext context, Collector<Order> out) throws IOException {
    if (waitingOrder.value() != null) {
      LOG.warn("订单 {} 在 {} 秒内未付款，已取消", context.getCurrentKey(), PATIENCE.toSeconds());
    } else if (waitingPayment.value() != null) {
      LOG.warn("Refunding a payment: order {} never arrived", context.getCurrentKey());
    }
    forget();
  }

  private void match(Context context, Collector<Order> out) throws IOException {
    Order order = waitingOrder.value();
    Payment payment = waitingPayment.value();
    if (order == null || payment == null) {
      long now = context.timerService().currentProcessingTime();
      context.timerService().registerProcessingTimeTimer(now + PATIENCE.toMillis());
      String missing = order == null ? "order" : "payment";
      Steps.LOG.debug("Waiting for the {} of {}", missing, context.getCurrentKey());
      return;
    }
    forget();
    LOG.info("Order {} is paid: {} cents by {}", order.id(), payment.cents(), payment.method());
    out.collect(order);
  }

  private void forget() {
    waitingOrder.clear();
    waitingPayment.clear();
  }
}
