package dev.logvane.tags;

import java.lang.reflect.Field;
import java.util.List;

/** Flink opens and closes operators in a fixed order and marks each first, which shows whose turn it is. */
final class Lifecycle {
  private static final String STATE_HANDLER = "org.apache.flink.streaming.api.operators.StreamOperatorStateHandler";

  private Lifecycle() {}

  /** The last of the frames is the one that calls operators. Null unless it is opening or closing one. */
  static Operator operatorInTurn(Chain chain, List<Frame> frames) {
    String caller = frames.get(frames.size() - 1).methodName();
    Frame callee = frames.get(frames.size() - 2);
    try {
      Operator marked = null;
      if (caller.equals("close")) {
        marked = lastClosed(chain);
      } else if (caller.equals("initializeStateAndOpenOperators") && hasItsState(callee, frames)) {
        marked = lastGivenState(chain);
      }
      return marked != null && marked.isOwnFrame(callee) ? marked : null;
    } catch (ReflectiveOperationException marksHaveMoved) {
      // The frames still tell operators of different classes apart.
      return null;
    }
  }

  private static boolean hasItsState(Frame callee, List<Frame> frames) {
    return callee.methodName().equals("open")
        || frames.stream().anyMatch(frame -> frame.className.equals(STATE_HANDLER));
  }

  private static Operator lastGivenState(Chain chain) throws ReflectiveOperationException {
    Operator last = null;
    for (Operator operator : chain.inOpeningOrder) {
      Field stateHandler = Reflection.field(operator.instance, "stateHandler");
      last = stateHandler.get(operator.instance) != null ? operator : last;
    }
    return last;
  }

  private static Operator lastClosed(Chain chain) throws ReflectiveOperationException {
    Operator last = null;
    for (Operator operator : chain.inOpeningOrder) {
      last = (Boolean) Reflection.call(operator.wrapper, "isClosed") ? operator : last;
    }
    return last;
  }
}
