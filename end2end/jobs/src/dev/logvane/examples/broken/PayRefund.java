package dev.logvane.examples.broken;

import org.apache.flink.api.common.functions.RichMapFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs an exception and then fails with it, in its first attempt only. */
final class PayRefund extends RichMapFunction<Long, Long> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(PayRefund.class);
  private static final long FATAL_REFUND = 25;

  @Override
  public Long map(Long refund) {
    if (refund == FATAL_REFUND && getRuntimeContext().getTaskInfo().getAttemptNumber() == 0) {
      ArithmeticException overdrawn = new ArithmeticException("Refund " + refund + " exceeds its order");
      LOG.error("Cannot pay refund {}", refund, overdrawn);
      throw overdrawn;
    }
    LOG.info("Paid refund {}", refund);
    return refund;
  }
}
