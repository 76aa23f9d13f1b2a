package dev.logvane.examples.orders;

import java.io.IOException;
import java.net.SocketTimeoutException;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a make-believe risk service, which sometimes times out, and holds back risky orders. */
final class CheckRisk implements FlatMapFunction<Order, Order> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(CheckRisk.class);
  private static final int LIMIT = 95;

  @Override
  public void flatMap(Order order, Collector<Order> out) {
    int score;
    try {
      score = score(order);
    } catch (IOException e) {
      LOG.error("Cannot score order {}; holding it back", order.id(), e);
      return;
    }
    Steps.LOG.debug("风控服务返回：订单 {}，客户 {}，评分 {}", order.id(), order.customer(), score);
    if (score > LIMIT) {
      LOG.warn("订单 {} 风险评分 {} 超过阈值 {}，转人工审核", order.id(), score, LIMIT);
      return;
    }
    if (score > 50) {
      LOG.info("订单 {} 通过风控检查，评分 {}", order.id(), score);
    }
    out.collect(order);
  }

  private static int score(Order order) throws IOException {
    try {
      return callService(order);
    } catch (SocketTimeoutException e) {
      throw new IOException("POST https://risk.example.com/v1/score failed after 3 tries", e);
    }
  }

  private static int callService(Order order) throws SocketTimeoutException {
    if (Math.floorMod(order.id().hashCode(), 17) == 0) {
      throw new SocketTimeoutException("Read timed out");
    }
    return (int) (order.cents() % 100);
  }
}
