package dev.logvane.examples.risk;

import java.net.SocketTimeoutException;

/** Looks the account up in a make-believe cache, which sometimes times out. */
final class LoadProfile extends Node {
  private static final long serialVersionUID = 1L;

  LoadProfile(String run, String id) {
    super(run, id);
  }

  @Override
  public Transaction map(Transaction transaction) {
    if (transaction.number() % 19 == 5) {
      log.warn(
          "交易 " + transaction.id() + " 的用户画像查询超时，使用默认画像",
          new SocketTimeoutException("Read timed out"));
    } else {
      log.info("已为交易 " + transaction.id() + " 加载账户 " + transaction.account() + " 的画像");
    }
    return transaction;
  }
}
