package dev.oriel.runtime;

import dev.oriel.Epoch;
import dev.oriel.Interceptor;
import dev.oriel.Request;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts the interceptors in front of an object (H6). With none installed the program gets the object
 * itself, so that profiling costs nothing until it is used.
 */
final class Interception {
  private final List<Interceptor> interceptors;

  Interception(List<Interceptor> interceptors) {
    this.interceptors = interceptors;
  }

  <T> T wrap(Class<T> type, T target) {
    if (interceptors.isEmpty()) {
      return target;
    }
    return type.cast(
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Front(target)));
  }

  static @Nullable Object unwrap(@Nullable Object object) {
    return object != null
            && Proxy.isProxyClass(object.getClass())
            && Proxy.getInvocationHandler(object) instanceof Front front
        ? front.target
        : object;
  }

  void control(int level) {
    interceptors.forEach(interceptor -> interceptor.control(level));
  }

  private final class Front implements InvocationHandler {
    final Object target;

    Front(Object target) {
      this.target = target;
    }

    @Override
    public @Nullable Object invoke(
        Object proxy, Method method, @Nullable Object @Nullable [] arguments) {
      @Nullable Object[] given = arguments == null ? new Object[0] : arguments;
      if (method.getDeclaringClass() == Object.class) {
        return method.getName().equals("equals")
            ? target.equals(unwrap(given[0]))
            : call(target, method, given);
      }
      Object result = new Step(target, method, given, 0).proceed();
      return switch (result) {
        case Epoch epoch -> wrap(Epoch.class, epoch);
        case Optional<?> maybe when maybe.orElse(null) instanceof Epoch epoch ->
            Optional.of(wrap(Epoch.class, epoch));
        case Request request -> wrap(Request.class, request);
        case null, default -> result;
      };
    }
  }

  /** A call as the interceptor before number {@code next} sees it. */
  private final class Step implements Interceptor.Call {
    private final Object target;
    private final Method method;
    private final @Nullable Object[] arguments;
    private final int next;

    Step(Object target, Method method, @Nullable Object[] arguments, int next) {
      this.target = target;
      this.method = method;
      this.arguments = arguments;
      this.next = next;
    }

    @Override
    public String name() {
      return method.getName();
    }

    @Override
    public Object receiver() {
      return target;
    }

    @Override
    public List<@Nullable Object> arguments() {
      return Collections.<@Nullable Object>unmodifiableList(
          Arrays.<@Nullable Object>asList(arguments));
    }

    @Override
    public @Nullable Object proceed() {
      return next == interceptors.size()
          ? call(target, method, arguments)
          : interceptors.get(next).intercept(new Step(target, method, arguments, next + 1));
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
