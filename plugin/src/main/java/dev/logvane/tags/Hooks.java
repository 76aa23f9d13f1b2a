package dev.logvane.tags;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Wraps the links between a chain's operators so that they note which one they have entered. This is
 * the only part of the jar in the record path. A link that is missed is read from the stack instead.
 */
final class Hooks {
  private static final String LINK = "org.apache.flink.streaming.runtime.tasks.ChainingOutput";

  private final Chain chain;
  private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());

  private Hooks(Chain chain) {
    this.chain = chain;
  }

  static void install(Chain chain) throws ReflectiveOperationException {
    Hooks hooks = new Hooks(chain);
    for (Operator operator : chain.inOpeningOrder) {
      hooks.follow(Reflection.getOrNull(operator.instance, "output"));
    }
  }

  /** Counting and forking outputs lie between an operator and its links. */
  private void follow(Object output) throws ReflectiveOperationException {
    if (output == null || !visited.add(output)) {
      return;
    }
    if (output instanceof Object[]) {
      for (Object branch : (Object[]) output) {
        follow(branch);
      }
    } else if (Reflection.extendsClass(output, LINK)) {
      wrap(output);
    } else if (output.getClass().getName().startsWith("org.apache.flink.")) {
      follow(Reflection.getOrNull(output, "output"));
      follow(Reflection.getOrNull(output, "outputs"));
    }
  }

  private void wrap(Object link) throws ReflectiveOperationException {
    Field inputField = Reflection.field(link, "input");
    Object input = inputField.get(link);
    for (Operator operator : chain.inOpeningOrder) {
      if (operator.instance == input) {
        // Before Flink 1.17 records take the same way as watermarks.
        Field processor = Reflection.find(link.getClass(), "recordProcessor");
        if (processor != null) {
          processor.set(link, new RecordHook(chain, operator, processor.get(link)));
        }
        Class<?> type = inputField.getType();
        InputHook hook = new InputHook(chain, operator);
        inputField.set(link, Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, hook));
      }
    }
  }

  static final class RecordHook implements ThrowingConsumer<Object, Exception> {
    private final Chain chain;
    private final Operator operator;
    private final ThrowingConsumer<Object, Exception> processor;

    @SuppressWarnings("unchecked")
    RecordHook(Chain chain, Operator operator, Object processor) {
      this.chain = chain;
      this.operator = operator;
      this.processor = (ThrowingConsumer<Object, Exception>) processor;
    }

    @Override
    public void accept(Object record) throws Exception {
      Operator caller = chain.entered;
      chain.entered = operator;
      try {
        processor.accept(record);
      } finally {
        chain.entered = caller;
      }
    }
  }

  /** A proxy, because Flink's Input gains methods from version to version. */
  static final class InputHook implements InvocationHandler {
    private final Chain chain;
    private final Operator operator;

    InputHook(Chain chain, Operator operator) {
      this.chain = chain;
      this.operator = operator;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
      Operator caller = chain.entered;
      chain.entered = operator;
      try {
        return method.invoke(operator.instance, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      } finally {
        chain.entered = caller;
      }
    }
  }
}
