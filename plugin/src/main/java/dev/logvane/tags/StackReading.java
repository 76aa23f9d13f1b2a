package dev.logvane.tags;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * Works out from the stack which operator is running.
 *
 * <p>Reading starts at the nearest frame that Flink can enter any operator from, or at a hook, which
 * knows its operator. From there inwards each ChainingOutput frame is a step to a child, and the frames
 * between two steps rule out the operators that they cannot belong to. Only a sole survivor counts.
 */
final class StackReading {
  private static final String TASKS = "org.apache.flink.streaming.runtime.tasks.";
  private static final String MAIL = TASKS + "mailbox.Mail";
  private static final String OPERATOR_WRAPPER = TASKS + "StreamOperatorWrapper";
  private static final String OPERATOR_CHAIN = TASKS + "RegularOperatorChain";
  private static final String STEP = TASKS + "ChainingOutput";
  private static final String COPYING_STEP = TASKS + "CopyingChainingOutput";
  private static final String RECORD_HOOK = Hooks.RecordHook.class.getName();
  private static final String INPUT_HOOK = Hooks.InputHook.class.getName();

  /** Null unless it is certain. */
  final Operator operator;

  /** Whether one operator has called another with no hook between them. */
  boolean crossedOperators;

  private final Chain chain;
  private List<Operator> candidates;
  private boolean insideOperator;
  private boolean insideJobCode;

  StackReading(Chain chain, Operator owner) {
    this.chain = chain;
    List<Frame> frames = Frame.upTo(StackReading::isStart);
    start(frames, owner);
    boolean afterStep = false;
    for (int i = frames.size() - 1; i >= 0; i--) {
      Frame frame = frames.get(i);
      boolean isStep = frame.className.equals(STEP) || frame.className.equals(COPYING_STEP);
      if (isStep && !afterStep) {
        stepToChildren();
      } else if (!isStep && !insideJobCode && (candidates.size() > 1 || !insideOperator)) {
        consider(frame);
      }
      afterStep = isStep;
    }
    operator = insideOperator && candidates.size() == 1 ? candidates.get(0) : null;
  }

  private static boolean isStart(String className) {
    return isHook(className)
        || className.equals(MAIL)
        || className.equals(OPERATOR_WRAPPER)
        || className.equals(OPERATOR_CHAIN)
        || className.endsWith("$StreamTaskNetworkOutput");
  }

  private static boolean isHook(String className) {
    return className.equals(RECORD_HOOK) || className.equals(INPUT_HOOK);
  }

  private void start(List<Frame> frames, Operator owner) {
    String outermost = frames.get(frames.size() - 1).className;
    Operator known = null;
    if (isHook(outermost)) {
      known = chain.entered;
    } else if (outermost.endsWith("$StreamTaskNetworkOutput")) {
      known = chain.head;
    } else if (outermost.equals(OPERATOR_CHAIN) || outermost.equals(OPERATOR_WRAPPER)) {
      known = Lifecycle.operatorInTurn(chain, frames);
    } else if (!outermost.equals(MAIL)) {
      known = owner;
    }
    insideOperator = known != null;
    candidates = insideOperator ? Collections.singletonList(known) : chain.inOpeningOrder;
  }

  private void stepToChildren() {
    List<Operator> children = new ArrayList<>();
    for (Operator candidate : candidates) {
      children.addAll(candidate.children);
    }
    candidates = children;
    crossedOperators = true;
    insideOperator = true;
    insideJobCode = false;
  }

  private void consider(Frame frame) {
    if (frame.isPlatform() || frame.isTagging()) {
      return;
    }
    if (!narrow(candidate -> candidate.isOwnFrame(frame)) && insideOperator) {
      narrow(candidate -> candidate.isFunctionFrame(frame));
    }
    // From here on the job may call any class that it likes, another operator's function included.
    insideJobCode = !frame.isFlink();
  }

  private boolean narrow(Predicate<Operator> fits) {
    List<Operator> fitting = null;
    for (Operator candidate : candidates) {
      if (fits.test(candidate)) {
        fitting = fitting == null ? new ArrayList<>() : fitting;
        fitting.add(candidate);
      }
    }
    if (fitting != null) {
      candidates = fitting;
      insideOperator = true;
    }
    return fitting != null;
  }
}
