package dev.logvane.examples.risk;

/** Approves or blocks a transaction. */
final class Decide extends Node {
  private static final long serialVersionUID = 1L;
  private static final int LIMIT = 92;

  Decide(String run, String id) {
    super(run, id);
  }

  @Override
  public Transaction map(Transaction transaction) {
    if (transaction.score() > LIMIT) {
      log.warn("Blocked " + transaction.id() + ": score " + transaction.score() + " is too high");
    } else {
      log.info("Approved " + transaction.id());
    }
    return transaction;
  }
}
