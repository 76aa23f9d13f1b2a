package dev.logvane.tags;

import dev.logvane.core.Health;
import java.util.List;

/** The operators of one running task. */
final class Chain {
  /** Hooks cost each record a little and spare each line a long walk, so they wait for this many. */
  private static final int LINES_BEFORE_HOOKING = 100;

  final Operator head;
  final List<Operator> inOpeningOrder;

  /** Set by the hooks. Flink lets one thread at a time into a chain, so this needs no lock. */
  Operator entered;

  private volatile boolean hooked;
  private int linesFromRecordPath;

  Chain(Operator head, List<Operator> inOpeningOrder) {
    this.head = head;
    this.inOpeningOrder = inOpeningOrder;
  }

  /** The running operator, or null if it is not certain. `owner` is a helper thread's, else null. */
  Operator locate(Operator owner) {
    StackReading reading = new StackReading(this, owner);
    if (!hooked && reading.crossedOperators) {
      if (reading.operator == null || ++linesFromRecordPath >= LINES_BEFORE_HOOKING) {
        hook();
      }
    }
    return reading.operator;
  }

  void hook() {
    if (!hooked) {
      installHooks();
    }
  }

  private synchronized void installHooks() {
    if (hooked) {
      return;
    }
    hooked = true;
    try {
      Hooks.install(this);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      Health.fellBack("Lines of operators that look alike are tagged with their chain only", e);
    }
  }
}
