package dev.logvane.examples.pricing;

import java.util.List;
import java.util.SplittableRandom;

/** Public, or Flink would not take it for a plain data type. */
public record Basket(String id, String tier, int items, long cents) {
  private static final List<String> TIERS = List.of("new", "new", "silver", "gold");

  static Basket numbered(long number) {
    SplittableRandom random = new SplittableRandom(number);
    String tier = TIERS.get(random.nextInt(TIERS.size()));
    return new Basket("B-" + (1000 + number), tier, random.nextInt(1, 9), random.nextLong(900, 60_000));
  }

  Basket costing(long newCents) {
    return new Basket(id, tier, items, newCents);
  }
}
