package dev.logvane.examples.risk;

/** Keeps a trail of every score. */
final class Audit extends Node {
  private static final long serialVersionUID = 1L;

  Audit(String run, String id) {
    super(run, id);
  }

  @Override
  public Transaction map(Transaction transaction) {
    log.info(
        "Audited {\"transaction\":\"%s\",\"score\":%d}"
            .formatted(transaction.id(), transaction.score()));
    return transaction;
  }
}
