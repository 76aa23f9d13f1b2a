package dev.logvane.examples.risk;

import java.util.SplittableRandom;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.datagen.source.GeneratorFunction;

/** The source node. It makes transactions up, different ones for each run. */
final class ReadTransactions implements GeneratorFunction<Long, Transaction> {
  static final long COUNT = 2_000_000_000L;

  private static final long serialVersionUID = 1L;

  private final String run;
  private final String id;
  private transient NodeLog log;

  ReadTransactions(String run, String id) {
    this.run = run;
    this.id = id;
  }

  @Override
  public void open(SourceReaderContext context) {
    log = new NodeLog(getClass(), run, id, context.getIndexOfSubtask());
  }

  @Override
  public Transaction map(Long index) {
    // Each of the two readers gets half of the indexes; interleaving them keeps the ids short.
    long number = index % (COUNT / 2) * 2 + index / (COUNT / 2);
    SplittableRandom random = new SplittableRandom(run.hashCode() * COUNT + number);
    Transaction transaction =
        new Transaction(
            number,
            "A" + random.nextInt(100, 1000),
            random.nextInt(4) == 0 ? "USD" : "CNY",
            random.nextLong(100, 500_000),
            0);
    if (number % 29 == 8) {
      log.warn("Transaction " + transaction.id() + " arrived " + random.nextInt(5, 60) + " s late");
    } else {
      log.info("Read transaction " + transaction.id() + " of account " + transaction.account());
    }
    return transaction;
  }
}
