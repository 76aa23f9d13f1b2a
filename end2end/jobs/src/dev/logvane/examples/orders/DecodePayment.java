package dev.logvane.examples.orders;

import org.apache.flink.api.common.functions.MapFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the payment provider's lines. */
final class DecodePayment implements MapFunction<String, Payment> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(DecodePayment.class);

  @Override
  public Payment map(String line) {
    String[] fields = line.split("\\|");
    Payment payment =
        new Payment(fields[0], fields[1], Long.parseLong(fields[2]), fields[3].equals("SETTLED"));
    if (!payment.settled()) {
      LOG.warn("Payment for order {} was declined ({})", payment.orderId(), payment.method());
    } else if (payment.method().equals("wallet")) {
      LOG.info("收到订单 {} 的钱包付款，金额 {} 分", payment.orderId(), payment.cents());
    } else if (payment.cents() % 5 == 0) {
      LOG.debug("Decoded {}", payment);
    }
    return payment;
  }
}
