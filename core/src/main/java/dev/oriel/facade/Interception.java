package dev.oriel.facade;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.Message;
import dev.oriel.Request;
import dev.oriel.RmaException;
import dev.oriel.check.Checker;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts the interceptors in front of an object (H6). With none installed the program gets the object
 * itself, so that profiling costs nothing until it is used.
 */
public final class Interception {
  private static final String PROPERTY = "oriel.interceptor";

  private final List<Interceptor> interceptors;
  private final boolean lateResults;
  private final @Nullable Checker checker;

  /** A checker comes behind the builder's interceptors, which may replace a call. */
  public Interception(List<Interceptor> given, boolean lateResults, @Nullable Checker checker) {
    this.lateResults = lateResults;
    this.checker = checker;
    var all = new ArrayList<>(given);
    if (checker != null) {
      all.add(checker);
    }
    String installed = System.getProperty(PROPERTY, "");
    if (!installed.isEmpty()) {
      all.add(load(installed));
    }
    interceptors = List.copyOf(all);
  }

  boolean lateResults() {
    return lateResults;
  }

  @Nullable Checker checker() {
    return checker;
  }

  private static Interceptor load(String className) {
    try {
      return Class.forName(className, true, ClassLoader.getSystemClassLoader())
          .asSubclass(Interceptor.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw new RmaException(
          ErrorClass.ARG,
          "%s names %s, which cannot be made into an interceptor: %s"
              .formatted(PROPERTY, className, e.getCause() != null ? e.getCause() : e),
          e);
    }
  }

  <T> T wrap(Class<T> type, T target) {
    if (interceptors.isEmpty()) {
      return target;
    }
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, new Front(this, target)));
  }

  static @Nullable Object unwrap(@Nullable Object object) {
    Front front = frontOf(object);
    return front != null ? front.target : object;
  }

  /** Returns what stands in front of an object, if anything does. */
  static @Nullable Interception of(Object object) {
    Front front = frontOf(object);
    return front != null ? front.interception() : null;
  }

  private static @Nullable Front frontOf(@Nullable Object object) {
    return object != null
            && Proxy.isProxyClass(object.getClass())
            && Proxy.getInvocationHandler(object) instanceof Front front
        ? front
        : null;
  }

  /** Makes a call through the interceptors. */
  @Nullable Object run(
      String name,
      Object receiver,
      List<@Nullable Object> arguments,
      Supplier<@Nullable Object> body) {
    return new Step(name, receiver, arguments, body, interceptors).proceed();
  }

  public void control(int level) {
    interceptors.forEach(interceptor -> interceptor.control(level));
  }

  private record Front(Interception interception, Object target) implements InvocationHandler {
    @Override
    public @Nullable Object invoke(
        Object proxy, Method method, @Nullable Object @Nullable [] arguments) {
      @Nullable Object[] given = arguments == null ? new Object[0] : arguments;
      if (method.getDeclaringClass() == Object.class) {
        return method.getName().equals("equals")
            ? target.equals(unwrap(given[0]))
            : call(target, method, given);
      }
      List<@Nullable Object> shown =
          Collections.<@Nullable Object>unmodifiableList(Arrays.<@Nullable Object>asList(given));
      Object result =
          interception.run(method.getName(), target, shown, () -> call(target, method, given));
      return interception.wrapResult(result);
    }
  }

  private @Nullable Object wrapResult(@Nullable Object result) {
    return switch (result) {
      case Epoch epoch -> wrap(Epoch.class, epoch);
      case Optional<?> maybe when maybe.orElse(null) instanceof Epoch epoch ->
          Optional.of(wrap(Epoch.class, epoch));
      case Message message -> wrap(Message.class, message);
      case Optional<?> maybe when maybe.orElse(null) instanceof Message message ->
          Optional.of(wrap(Message.class, message));
      case Request request -> wrap(Request.class, request);
      case null, default -> result;
    };
  }

  /** A call as one interceptor sees it, with those that come after. */
  private record Step(
      String name,
      Object receiver,
      List<@Nullable Object> arguments,
      Supplier<@Nullable Object> body,
      List<Interceptor> rest)
      implements Interceptor.Call {
    @Override
    public @Nullable Object proceed() {
      if (rest.isEmpty()) {
        return body.get();
      }
      var next = new Step(name, receiver, arguments, body, rest.subList(1, rest.size()));
      return rest.getFirst().intercept(next);
    }
  }

  private static @Nullable Object call(Object target, Method method, @Nullable Object[] arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(e);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
