package dev.logvane.tags;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One operator of a running chain, and how to know its frames on a stack. */
final class Operator {
  final Object instance;
  /** Flink's StreamOperatorWrapper. */
  final Object wrapper;

  final List<Operator> children = new ArrayList<>();
  Tags tags;

  private final Set<String> classNames = new HashSet<>();
  private final String nestedPrefix;
  private final Field functionField;
  private volatile EntryPoints entryPoints;

  Operator(Object wrapper) throws ReflectiveOperationException {
    this.wrapper = wrapper;
    instance = Reflection.call(wrapper, "getStreamOperator");
    for (Class<?> type = instance.getClass(); type != Object.class; type = type.getSuperclass()) {
      classNames.add(type.getName());
    }
    nestedPrefix = instance.getClass().getName() + "$";
    Field function = Reflection.find(instance.getClass(), "userFunction");
    functionField = function != null ? function : Reflection.find(instance.getClass(), "sinkWriter");
  }

  boolean isOwnFrame(Frame frame) {
    return classNames.contains(frame.className) || frame.className.startsWith(nestedPrefix);
  }

  /** Whether Flink would enter this operator's function by such a frame. */
  boolean isFunctionFrame(Frame frame) {
    if (entryPoints == null && functionField != null) {
      try {
        // A sink's writer is made only when the operator opens.
        Object function = functionField.get(instance);
        entryPoints = function == null ? null : new EntryPoints(function);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
    return entryPoints != null && entryPoints.contains(frame);
  }
}
