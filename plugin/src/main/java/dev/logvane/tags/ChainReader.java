package dev.logvane.tags;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers the operators of Flink's OperatorChain in the order in which its plan describes them. */
final class ChainReader {
  private static final String CHAIN = "org.apache.flink.streaming.runtime.tasks.OperatorChain";

  private final Map<Object, Operator> unnumbered = new HashMap<>();
  private final ClassLoader loader;
  private final Tags tags;
  private int next;

  private ChainReader(ClassLoader loader, Tags tags) {
    this.loader = loader;
    this.tags = tags;
  }

  /** Null for a chain without operators, such as the head of an iteration. */
  static Chain read(Object flinkChain, ClassLoader loader, Tags tags) throws ReflectiveOperationException {
    Object headWrapper = Reflection.get(flinkChain, "mainOperatorWrapper");
    if (headWrapper == null) {
      return null;
    }
    Method all = Class.forName(CHAIN).getDeclaredMethod("getAllOperators", boolean.class);
    all.setAccessible(true);

    ChainReader reader = new ChainReader(loader, tags);
    List<Operator> inOpeningOrder = new ArrayList<>();
    Object headId = null;
    for (Object wrapper : (Iterable<?>) all.invoke(flinkChain, true)) {
      Operator operator = new Operator(wrapper);
      Object id = Reflection.call(configOf(operator), "getVertexID");
      reader.unnumbered.put(id, operator);
      inOpeningOrder.add(operator);
      headId = wrapper == headWrapper ? id : headId;
    }
    Operator head = reader.number(headId);

    // Sources that are chained in front of the head share its line of the plan.
    if (reader.unnumbered.size() != ((Map<?, ?>) Reflection.get(flinkChain, "chainedSources")).size()) {
      throw new IllegalStateException("the chain has operators that its head does not lead to");
    }
    for (Operator source : reader.unnumbered.values()) {
      source.tags = head.tags;
      source.children.add(head);
    }
    return new Chain(head, inOpeningOrder);
  }

  private Operator number(Object id) throws ReflectiveOperationException {
    Operator operator = unnumbered.remove(id);
    if (operator == null) {
      throw new IllegalStateException("the chain lacks its operator " + id);
    }
    operator.tags = tags.with(Tags.OPERATOR, next++);
    Object config = configOf(operator);
    Method outputs = config.getClass().getMethod("getChainedOutputs", ClassLoader.class);
    for (Object edge : (List<?>) outputs.invoke(config, loader)) {
      operator.children.add(number(Reflection.call(edge, "getTargetId")));
    }
    return operator;
  }

  private static Object configOf(Operator operator) throws ReflectiveOperationException {
    return Reflection.get(operator.instance, "config");
  }
}
