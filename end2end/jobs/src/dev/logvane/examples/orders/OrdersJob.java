package dev.logvane.examples.orders;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingProcessingTimeWindows;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An ordinary pipeline that knows nothing of Logvane. Arguments: REGION SEED. */
public final class OrdersJob {
  private static final Logger LOG = LoggerFactory.getLogger(OrdersJob.class);

  public static void main(String[] args) throws Exception {
    if (args.length != 2) {
      throw new IllegalArgumentException("Expected two arguments: REGION SEED");
    }
    Shop shop = new Shop(args[0], Integer.parseInt(args[1]));
    LOG.info("Building the orders pipeline for region {}", shop.region());

    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(2);
    env.enableCheckpointing(Duration.ofSeconds(20).toMillis());

    SingleOutputStreamOperator<Order> orders =
        source(env, "orders", shop::orderLine)
            .flatMap(new ParseOrder())
            .name("parse")
            .process(new ValidateOrder())
            .name("validate");
    orders
        .getSideOutput(ValidateOrder.REJECTED)
        .sinkTo(DeadLetterWriter.sink())
        .name("dead-letters");

    DataStream<Payment> payments =
        source(env, "payments", shop::paymentLine).map(new DecodePayment()).name("decode [v2]");

    DataStream<Order> paid =
        orders
            .connect(payments)
            .keyBy(Order::id, Payment::orderId)
            .process(new MatchPayment())
            .name("match-payment")
            .flatMap(new CheckRisk())
            .name("风控检查 risk-check");

    // The regions fail at different moments, as they would in life.
    Duration untilOutage = Duration.ofSeconds(105 + 10 * Math.floorMod(shop.seed(), 3));
    paid.rebalance().map(new BookOrder(shop.region(), untilOutage)).name("book-ledger");

    paid.keyBy(Order::city)
        .window(TumblingProcessingTimeWindows.of(Duration.ofSeconds(15)))
        .process(new SumRevenue())
        .name("revenue-per-city")
        .sinkTo(WarehouseWriter.sink())
        .name("warehouse");

    LOG.info("订单流水线构建完成，区域 {}，并行度 {}", shop.region(), env.getParallelism());
    env.execute("orders");
  }

  private static DataStream<String> source(
      StreamExecutionEnvironment env, String name, GeneratorFunction<Long, String> lines) {
    DataGeneratorSource<String> source =
        new DataGeneratorSource<>(
            lines, Shop.ORDERS, RateLimiterStrategy.perSecond(1), Types.STRING);
    return env.fromSource(source, WatermarkStrategy.noWatermarks(), name);
  }
}
