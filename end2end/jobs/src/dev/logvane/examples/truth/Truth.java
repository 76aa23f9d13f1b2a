package dev.logvane.examples.truth;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The helper that all operators share. A label in angle brackets names the operator that writes. */
final class Truth {
  private static final Logger LOG = LoggerFactory.getLogger(Truth.class);

  private Truth() {}

  static <T> T tell(String label, T value) {
    LOG.info("truth <{}> {}", label, value);
    LOG.debug("detail <{}> {}", label, value);
    return value;
  }
}
