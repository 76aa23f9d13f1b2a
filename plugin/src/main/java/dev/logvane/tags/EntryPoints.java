package dev.logvane.tags;

import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Set;

/** The methods by which Flink calls a function. Its other methods prove nothing: anyone may call them. */
final class EntryPoints {
  private final Set<String> classNames = new HashSet<>();
  private final Set<String> methodNames = new HashSet<>();
  /** A reference to a virtual method can land in any subclass. */
  private boolean inAnyClass;

  EntryPoints(Object function) {
    if (function.getClass().isSynthetic()) {
      addLambda(function);
    } else {
      addType(function.getClass());
    }
  }

  boolean contains(Frame frame) {
    return (inAnyClass || classNames.contains(frame.className)) && methodNames.contains(frame.methodName());
  }

  private void addType(Class<?> type) {
    if (type == null || type == Object.class) {
      return;
    }
    classNames.add(type.getName());
    if (type.getName().startsWith("org.apache.flink.")) {
      for (Method method : type.getDeclaredMethods()) {
        methodNames.add(method.getName());
      }
    }
    addType(type.getSuperclass());
    for (Class<?> implemented : type.getInterfaces()) {
      addType(implemented);
    }
  }

  /** A lambda's own frame is hidden, but its serial form names the method that holds its body. */
  private void addLambda(Object lambda) {
    SerializedLambda form;
    try {
      Method writeReplace = lambda.getClass().getDeclaredMethod("writeReplace");
      writeReplace.setAccessible(true);
      form = (SerializedLambda) writeReplace.invoke(lambda);
    } catch (ReflectiveOperationException | ClassCastException notSerializable) {
      addType(lambda.getClass());
      return;
    }
    int kind = form.getImplMethodKind();
    boolean isVirtual = kind == MethodHandleInfo.REF_invokeVirtual || kind == MethodHandleInfo.REF_invokeInterface;
    inAnyClass = isVirtual && !form.getImplMethodName().startsWith("lambda$");
    classNames.add(form.getImplClass().replace('/', '.'));
    methodNames.add(form.getImplMethodName());
  }
}
