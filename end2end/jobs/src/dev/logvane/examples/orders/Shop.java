package dev.logvane.examples.orders;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** Makes up a region's orders and their payments. The same index always gives the same order. */
record Shop(String region, int seed) implements Serializable {
  static final long ORDERS = 2_000_000_000L;

  private static final List<String> EASTERN_CITIES = List.of("上海", "杭州", "南京", "Singapore");
  private static final List<String> WESTERN_CITIES = List.of("成都", "西安", "重庆", "Almaty");
  private static final List<String> METHODS = List.of("card", "wallet", "transfer");

  /** A line of CSV, now and then with a typing error or no items. */
  String orderLine(long index) {
    Order order = order(index);
    long number = number(index);
    String cents = number % 41 == 17 ? order.cents() + "元" : String.valueOf(order.cents());
    int items = number % 19 == 7 ? 0 : order.items();
    return String.join(",", order.id(), order.customer(), order.city(), "" + items, cents);
  }

  /** A line of fields between bars. Some payments are declined. */
  String paymentLine(long index) {
    Order order = order(index);
    long number = number(index);
    String method = METHODS.get((int) (number % METHODS.size()));
    String status = number % 23 == 11 ? "DECLINED" : "SETTLED";
    return String.join("|", order.id(), method, "" + order.cents(), status);
  }

  private Order order(long index) {
    long number = number(index);
    SplittableRandom random = new SplittableRandom(seed * ORDERS + number);
    List<String> cities = region.equals("east") ? EASTERN_CITIES : WESTERN_CITIES;
    return new Order(
        region.substring(0, 1).toUpperCase(Locale.ROOT) + "-" + (seed * 100_000L + number),
        "C" + random.nextInt(1000, 10_000),
        cities.get(random.nextInt(cities.size())),
        random.nextInt(1, 6),
        random.nextLong(500, 100_000));
  }

  /** Each of the two readers gets half of the indexes; interleaving them keeps the ids short. */
  private static long number(long index) {
    long half = ORDERS / 2;
    return index % half * 2 + index / half;
  }
}
