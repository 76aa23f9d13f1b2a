package dev.logvane.tags;

/** What a thread works for. Only that thread calls these methods. */
interface Origin {
  /** All that is known without a look at the stack. */
  Tags outline();

  /** The outline, and the operator if it is certain. */
  default Tags locate() {
    return outline();
  }

  /** The tags of the operator that has the record in hand, if that is known at no cost; else null. */
  default Tags glance() {
    return null;
  }

  /** Sees each log call on a process that can run main(), whether or not its level is on. */
  default void notice(String logger) {}

  /** The origin of a thread that this one is creating, or null if it has none to pass on. */
  Origin ofChild();
}
