package dev.logvane.examples.pricing;

import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Two nodes are Aviator scripts, full of the prints that their authors debug with. Needs the jar. */
public final class PricingJob {
  private static final Logger LOG = LoggerFactory.getLogger(PricingJob.class);

  private static final String DISCOUNT =
      """
      let percent = tier == 'gold' ? 15 : (tier == 'silver' ? 5 : 0);
      println('Basket ' + id + ' of tier ' + tier + ' gets ' + percent + '% off ' + cents);
      if items >= 6 {
        percent = percent + 3;
        p('满 6 件再减 3%，共 ' + percent + '%');
      }
      return cents * (100 - percent) / 100;
      """;

  private static final String SHIPPING =
      """
      let fee = cents >= 19900 ? 0 : 600 + 50 * items;
      print('Shipping for ' + id + ' costs ' + fee);
      return cents + fee;
      """;

  public static void main(String[] args) throws Exception {
    LOG.info("Building the pricing pipeline with 2 scripts");
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(1);
    DataGeneratorSource<Basket> baskets =
        new DataGeneratorSource<>(
            Basket::numbered,
            Long.MAX_VALUE,
            RateLimiterStrategy.perSecond(1),
            TypeInformation.of(Basket.class));
    env.fromSource(baskets, WatermarkStrategy.noWatermarks(), "baskets")
        .map(new ScriptNode(DISCOUNT))
        .name("discount")
        .map(new ScriptNode(SHIPPING))
        .name("shipping")
        .map(PricingJob::quote)
        .name("quote");
    env.execute("pricing");
  }

  private static Basket quote(Basket basket) {
    if (basket.cents() > 55_000) {
      LOG.warn("Basket {} at {} cents needs approval", basket.id(), basket.cents());
    } else {
      LOG.info("Quoted basket {} at {} cents", basket.id(), basket.cents());
    }
    return basket;
  }
}
