package dev.logvane.examples.orders;

/** Public, or Flink would not take it for a plain data type. */
public record Payment(String orderId, String method, long cents, boolean settled) {}
