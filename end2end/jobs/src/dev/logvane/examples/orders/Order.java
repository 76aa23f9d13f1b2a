package dev.logvane.examples.orders;

/** Public, or Flink would not take it for a plain data type. */
public record Order(String id, String customer, String city, int items, long cents) {
  String toJson() {
    return "{\"id\":\"%s\",\"customer\":\"%s\",\"city\":\"%s\",\"items\":%d,\"cents\":%d}"
        .formatted(id, customer, city, items, cents);
  }
}
