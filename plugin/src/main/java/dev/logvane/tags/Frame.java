package dev.logvane.tags;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A frame of this thread's stack, from StackWalker where Java has it: that can stop part way. */
final class Frame {
  private static final String[] PLATFORM = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
  private static final boolean CAN_WALK = !System.getProperty("java.specification.version").startsWith("1.");

  final String className;
  private final Object source;

  private Frame(Object source) {
    this.source = source;
    className = CAN_WALK ? Walker.className(source) : ((StackTraceElement) source).getClassName();
  }

  /** From the innermost frame outwards, up to and including the first whose class is `last`. */
  static List<Frame> upTo(Predicate<String> last) {
    if (CAN_WALK) {
      return Walker.walk(frames -> collect(frames.iterator(), last));
    }
    return collect(Stream.of(new Throwable().getStackTrace()).iterator(), last);
  }

  private static List<Frame> collect(Iterator<?> stack, Predicate<String> last) {
    List<Frame> frames = new ArrayList<>(32);
    while (stack.hasNext()) {
      Frame frame = new Frame(stack.next());
      frames.add(frame);
      if (last.test(frame.className)) {
        break;
      }
    }
    return frames;
  }

  /** Far dearer than the class's name. */
  String methodName() {
    return CAN_WALK ? Walker.methodName(source) : ((StackTraceElement) source).getMethodName();
  }

  boolean isPlatform() {
    for (String prefix : PLATFORM) {
      if (className.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  boolean isFlink() {
    return className.startsWith("org.apache.flink.");
  }

  boolean isTagging() {
    return className.startsWith("dev.logvane.tags.");
  }

  /**
   * While a thread is being created: whether a class from the job's own jar asked for it. A library
   * in lib/ outlives jobs and may share its threads among them.
   */
  static boolean isJobCreatingThread(boolean ifOnlyThePlatform) {
    boolean pastTagging = false;
    for (Frame frame : upTo(name -> false)) {
      pastTagging |= frame.className.equals("java.lang.Thread");
      if (pastTagging && !frame.isPlatform()) {
        return Frame.class.getResource("/" + frame.className.replace('.', '/') + ".class") == null;
      }
    }
    return ifOnlyThePlatform;
  }

  /** StackWalker by method handles, since the jar is compiled for Java 8. */
  private static final class Walker {
    /** Enough for log4j's frames and an operator's in one fetch. */
    private static final int USUAL_DEPTH = 32;

    private static final MethodHandle WALK;
    private static final MethodHandle CLASS_NAME;
    private static final MethodHandle METHOD_NAME;

    static {
      try {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Class<?> walker = Class.forName("java.lang.StackWalker");
        Class<?> frame = Class.forName("java.lang.StackWalker$StackFrame");
        Object instance =
            walker.getMethod("getInstance", Set.class, int.class).invoke(null, Collections.emptySet(), USUAL_DEPTH);
        MethodType ofFrame = MethodType.methodType(String.class, Object.class);
        WALK = lookup.unreflect(walker.getMethod("walk", Function.class)).bindTo(instance);
        CLASS_NAME = lookup.unreflect(frame.getMethod("getClassName")).asType(ofFrame);
        METHOD_NAME = lookup.unreflect(frame.getMethod("getMethodName")).asType(ofFrame);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }

    @SuppressWarnings("unchecked")
    static List<Frame> walk(Function<Stream<?>, List<Frame>> reader) {
      try {
        return (List<Frame>) (Object) WALK.invokeExact(reader);
      } catch (Throwable e) {
        throw unchecked(e);
      }
    }

    static String className(Object frame) {
      try {
        return (String) CLASS_NAME.invokeExact(frame);
      } catch (Throwable e) {
        throw unchecked(e);
      }
    }

    static String methodName(Object frame) {
      try {
        return (String) METHOD_NAME.invokeExact(frame);
      } catch (Throwable e) {
        throw unchecked(e);
      }
    }

    private static RuntimeException unchecked(Throwable e) {
      if (e instanceof Error) {
        throw (Error) e;
      }
      return new IllegalStateException(e);
    }
  }
}
