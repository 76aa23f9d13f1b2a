package dev.logvane.ship;

import java.io.IOException;
import java.util.List;

/** A way to deliver lines. One thread uses it. */
interface Transport {
  /** For messages. */
  String destination();

  /** Equal for transports that lead to the same place in the same way. */
  Object route();

  /**
   * Returns how many of the lines were refused for good. After an exception the same batch comes
   * again, and no line may then arrive twice.
   */
  int deliver(List<byte[]> batch) throws IOException, InterruptedException;

  default void close() {}
}
