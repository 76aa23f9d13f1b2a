package dev.logvane.examples.broken;

import org.apache.flink.api.common.functions.MapFunction;

/** Left out of the jar, like a dependency that nobody bundled. */
final class LedgerClient implements MapFunction<Long, Long> {
  private static final long serialVersionUID = 1L;

  @Override
  public Long map(Long refund) {
    return refund;
  }
}
