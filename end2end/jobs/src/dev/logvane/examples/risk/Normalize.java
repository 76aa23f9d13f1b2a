package dev.logvane.examples.risk;

/** Converts every amount to yuan. */
final class Normalize extends Node {
  private static final long serialVersionUID = 1L;
  private static final int YUAN_PER_DOLLAR = 7;

  Normalize(String run, String id) {
    super(run, id);
  }

  @Override
  public Transaction map(Transaction transaction) {
    int rate = transaction.currency().equals("USD") ? YUAN_PER_DOLLAR : 1;
    Transaction converted = transaction.inYuan(transaction.cents() * rate);
    log.info("Normalized " + converted.id() + " to " + converted.cents() + " fen");
    return converted;
  }
}
