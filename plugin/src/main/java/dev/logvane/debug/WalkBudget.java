package dev.logvane.debug;

import dev.logvane.tags.Tags;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Limits the looks at the stack that lead to no line. The head of a chain has no hook, and would
 * otherwise pay for one on every debug() while a neighbour is switched on. Each logger of each thread
 * has its own, so that a busy head cannot use up what a neighbour's timer needs.
 */
final class WalkBudget {
  private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int WALKS_PER_PERIOD = 100;
  private static final int MAX_LOGGERS = 256;

  private static final ThreadLocal<Map<String, WalkBudget>> BY_LOGGER = ThreadLocal.withInitial(HashMap::new);

  Tags lastFound = Tags.NONE;

  private long periodStart = System.nanoTime();
  private int fruitless;

  static WalkBudget of(String logger) {
    Map<String, WalkBudget> budgets = BY_LOGGER.get();
    if (budgets.size() > MAX_LOGGERS) {
      budgets.clear();
    }
    return budgets.computeIfAbsent(logger, unused -> new WalkBudget());
  }

  boolean isSpent(long now) {
    if (now - periodStart >= PERIOD) {
      periodStart = now;
      fruitless = 0;
    }
    return fruitless >= WALKS_PER_PERIOD;
  }

  void note(Tags found, boolean ledToLine) {
    lastFound = found;
    fruitless += ledToLine ? 0 : 1;
  }
}
