package dev.logvane;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/**
 * Turns Aviator's {@code print}, {@code println} and {@code p} into DEBUG lines of the node that runs
 * the script. Aviator is reached by reflection, because it lives in the job's jar and this class in lib/.
 */
public final class AviatorPrints {
  private static final Logger LOG = LogManager.getLogger("aviator");

  private AviatorPrints() {}

  /**
   * Call this before compiling scripts. Calling it again does nothing.
   *
   * @param evaluator an AviatorEvaluatorInstance, such as {@code AviatorEvaluator.getInstance()}
   * @return the evaluator
   */
  public static <T> T toDebugLog(T evaluator) {
    try {
      synchronized (evaluator) {
        for (String name : new String[] {"print", "println", "p"}) {
          replace(evaluator, name);
        }
      }
      return evaluator;
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Expected an AviatorEvaluatorInstance, not " + evaluator.getClass(), e);
    }
  }

  private static void replace(Object evaluator, String name) throws ReflectiveOperationException {
    Class<?> type = evaluator.getClass();
    Object original = ((Map<?, ?>) type.getMethod("getFuncMap").invoke(evaluator)).get(name);
    if (original == null || isReplacement(original)) {
      return;
    }
    Method remove = type.getMethod("removeFunction", String.class);
    Class<?> function = remove.getReturnType();
    ClassLoader loader = function.getClassLoader();
    Object nil = loader.loadClass("com.googlecode.aviator.runtime.type.AviatorNil").getField("NIL").get(null);
    Object replacement = Proxy.newProxyInstance(loader, new Class<?>[] {function}, new Print(original, nil));

    remove.invoke(evaluator, name);
    type.getMethod("addFunction", String.class, function).invoke(evaluator, name, replacement);
    // Compiled scripts keep the functions that they were compiled with.
    type.getMethod("clearExpressionCache").invoke(evaluator);
  }

  private static boolean isReplacement(Object function) {
    return Proxy.isProxyClass(function.getClass()) && Proxy.getInvocationHandler(function) instanceof Print;
  }

  private static final class Print implements InvocationHandler {
    private final Object original;
    private final Object nil;
    private final Method getValue;

    Print(Object original, Object nil) throws NoSuchMethodException {
      this.original = original;
      this.nil = nil;
      getValue = nil.getClass().getSuperclass().getMethod("getValue", Map.class);
    }

    /** The first argument of a call is the script's variables. With two more, one is a stream to write to. */
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
      try {
        if (!method.getName().equals("call") || arguments == null || arguments.length > 2) {
          return method.invoke(original, arguments);
        }
        if (arguments.length == 2 && LOG.isDebugEnabled()) {
          LOG.debug("{}", String.valueOf(getValue.invoke(arguments[1], arguments[0])));
        }
        return nil;
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }
  }
}
