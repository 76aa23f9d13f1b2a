package dev.logvane.examples.orders;

import java.net.ConnectException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes to a make-believe database, whose outages fail the job. */
final class BookOrder extends RichMapFunction<Order, Order> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(BookOrder.class);

  private final String database;
  private final Duration untilOutage;
  private transient Instant outage;

  BookOrder(String region, Duration untilOutage) {
    this.database = "ledger-" + region + ".example.com:5432";
    this.untilOutage = untilOutage;
  }

  @Override
  public void open(OpenContext context) {
    // Tied to the clock and not to an order, which would fail again after every restart.
    outage = Instant.now().plus(untilOutage);
    LOG.info("Connected to {}", database);
  }

  @Override
  public Order map(Order order) {
    try {
      insert(order);
    } catch (SQLException e) {
      LOG.error("订单 {} 记账失败，作业即将重启", order.id(), e);
      throw new IllegalStateException("Cannot book order " + order.id(), e);
    }
    return order;
  }

  private void insert(Order order) throws SQLException {
    if (Instant.now().isAfter(outage)) {
      throw new SQLTransientConnectionException(
          "No connection to " + database + " after 30000 ms",
          new ConnectException("Connection refused"));
    }
    Steps.LOG.debug("INSERT INTO ledger VALUES ('{}', {})", order.id(), order.cents());
    LOG.info("Booked order {}, took {} ms", order.id(), 3 + order.cents() % 40);
  }
}
