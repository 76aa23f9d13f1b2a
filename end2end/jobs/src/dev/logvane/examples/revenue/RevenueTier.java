package dev.logvane.examples.revenue;

import org.apache.flink.table.functions.ScalarFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Grades a city's revenue in one window. */
public final class RevenueTier extends ScalarFunction {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(RevenueTier.class);

  public String eval(String city, Long cents) {
    String tier = cents >= 200_000 ? "gold" : cents >= 20_000 ? "silver" : "bronze";
    if (tier.equals("bronze")) {
      LOG.warn("{} 营收偏低：仅 {} 分", city, cents);
    } else {
      LOG.info("Revenue of {} is {} cents: tier {}", city, cents, tier);
    }
    return tier;
  }
}
