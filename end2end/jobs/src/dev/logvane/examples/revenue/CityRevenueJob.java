package dev.logvane.examples.revenue;

import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A SQL job, whose operators are named by the planner. */
public final class CityRevenueJob {
  private static final Logger LOG = LoggerFactory.getLogger(CityRevenueJob.class);

  public static void main(String[] args) {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    tables.getConfig().set("pipeline.name", "city-revenue").set("parallelism.default", "1");
    tables.createTemporarySystemFunction("revenue_tier", RevenueTier.class);

    tables.executeSql(
        """
        CREATE TABLE sales (city_id INT, cents BIGINT, sold_at AS PROCTIME()) WITH (
          'connector' = 'datagen', 'rows-per-second' = '2',
          'fields.city_id.min' = '1', 'fields.city_id.max' = '4',
          'fields.cents.min' = '500', 'fields.cents.max' = '100000')
        """);
    tables.executeSql(
        "CREATE TABLE tiers (city STRING, tier STRING) WITH ('connector' = 'blackhole')");

    String query =
        """
        INSERT INTO tiers
        SELECT city, revenue_tier(city, SUM(cents))
        FROM (
          SELECT ARRAY['成都', '西安', '重庆', 'Almaty'][city_id] AS city, cents, sold_at FROM sales)
        GROUP BY city, TUMBLE(sold_at, INTERVAL '5' SECOND)""";
    LOG.info("Submitting this query:\n{}", query);
    tables.executeSql(query);
  }
}
