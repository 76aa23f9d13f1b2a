package dev.logvane.examples.risk;

/** Public, or Flink would not take it for a plain data type. */
public record Transaction(long number, String account, String currency, long cents, int score) {
  String id() {
    return "T-" + (10_000 + number);
  }

  Transaction inYuan(long converted) {
    return new Transaction(number, account, "CNY", converted, score);
  }

  Transaction withScore(int newScore) {
    return new Transaction(number, account, currency, cents, newScore);
  }
}
