package dev.logvane.examples.orders;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One logger for the debug lines of several operators, so that no log level could pick one out. */
final class Steps {
  static final Logger LOG = LoggerFactory.getLogger("dev.logvane.examples.steps");

  private Steps() {}
}
