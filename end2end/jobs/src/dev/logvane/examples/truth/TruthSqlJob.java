package dev.logvane.examples.truth;

import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/** One function in two Calcs of one chain. Each Calc's description shows the label that it passes. */
public final class TruthSqlJob {
  public static void main(String[] args) {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    tables.getConfig().set("pipeline.name", "truth-sql").set("parallelism.default", "1");
    tables.createTemporarySystemFunction("tell", Tell.class);
    tables.executeSql(
        "CREATE TABLE numbers (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '20')");
    tables.executeSql("CREATE TABLE a (n BIGINT) WITH ('connector' = 'blackhole')");
    tables.executeSql("CREATE TABLE b (n BIGINT) WITH ('connector' = 'blackhole')");
    tables
        .createStatementSet()
        .addInsertSql("INSERT INTO a SELECT tell('<calc-a>', n) FROM numbers")
        .addInsertSql("INSERT INTO b SELECT tell('<calc-b>', n) FROM numbers")
        .execute();
  }

  public static final class Tell extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public Long eval(String bracketedLabel, Long n) {
      return Truth.tell(bracketedLabel.substring(1, bracketedLabel.length() - 1), n);
    }
  }
}
