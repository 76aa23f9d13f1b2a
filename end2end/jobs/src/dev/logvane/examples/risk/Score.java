package dev.logvane.examples.risk;

/** Scores a transaction from 0 to 99 with a make-believe model, which sometimes fails. */
final class Score extends Node {
  private static final long serialVersionUID = 1L;
  private static final int FALLBACK = 50;

  Score(String run, String id) {
    super(run, id);
  }

  @Override
  public Transaction map(Transaction transaction) {
    try {
      int score = predict(transaction);
      log.info("Scored " + transaction.id() + " at " + score);
      log.debug("Model input was " + transaction);
      return transaction.withScore(score);
    } catch (IllegalStateException e) {
      log.error("Cannot score " + transaction.id() + "; falling back to " + FALLBACK, e);
      return transaction.withScore(FALLBACK);
    }
  }

  private static int predict(Transaction transaction) {
    long daysActive = (transaction.number() + 17) % 23;
    try {
      return (int) (transaction.cents() / daysActive % 100);
    } catch (ArithmeticException e) {
      throw new IllegalStateException("Feature spend_per_day has no value", e);
    }
  }
}
