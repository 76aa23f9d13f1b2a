package dev.logvane.ship;

import java.util.HashMap;
import java.util.Map;

/**
 * One courier for each route. Log4j makes its appenders anew when its file changes, and once more for
 * each of Flink's isolated class loaders; sharing keeps a process to one queue and one order.
 */
final class Couriers {
  private static final Map<Object, Courier> BY_ROUTE = new HashMap<>();
  private static final Map<Courier, Integer> USERS = new HashMap<>();

  private Couriers() {}

  static synchronized Courier hire(Transport transport, int queueBytes) {
    Courier courier =
        BY_ROUTE.computeIfAbsent(transport.route(), route -> new Courier(new Outbox(queueBytes), transport));
    if (USERS.merge(courier, 1, Integer::sum) == 1) {
      courier.start();
    }
    return courier;
  }

  static void dismiss(Courier courier) {
    if (wasLastUser(courier)) {
      courier.stop();
    }
  }

  private static synchronized boolean wasLastUser(Courier courier) {
    return USERS.compute(courier, (key, users) -> users == 1 ? null : users - 1) == null
        && BY_ROUTE.values().remove(courier);
  }
}
