package dev.oriel.facade;

import dev.oriel.Epoch;
import dev.oriel.ErrorClass;
import dev.oriel.Interceptor;
import dev.oriel.Request;
import dev.oriel.RmaException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts the interceptors in front of an object (H6). With none installed the program gets the object
 * itself, so that profiling costs nothing until it is used.
 */
public final class Interception {
  private static final String PROPERTY = "oriel.interceptor";

  private final List<Interceptor> interceptors;

  public Interception(List<Interceptor> interceptors) {
    String installed = System.getProperty(PROPERTY, "");
    this.interceptors =
        installed.isEmpty()
            ? interceptors
            : Stream.concat(interceptors.stream(), Stream.of(load(installed))).toList();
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
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new Front(target)));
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

  /** Shows the interceptors a call that no object can stand in front of. */
  @Nullable Object run(String name, Object receiver, Supplier<@Nullable Object> body) {
    return new Step(name, receiver, new Object[0], body, 0).proceed();
  }

  public void control(int level) {
    interceptors.forEach(interceptor -> interceptor.control(level));
  }

  private final class Front implements InvocationHandler {
    final Object target;

    Front(Object target) {
      this.target = target;
    }

    Interception interception() {
      return Interception.this;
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
      Object result =
          new Step(method.getName(), target, given, () -> call(target, method, given), 0).proceed();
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
    private final String name;
    private final Object target;
    private final @Nullable Object[] arguments;
    private final Supplier<@Nullable Object> body;
    private final int next;

    Step(
        String name,
        Object target,
        @Nullable Object[] arguments,
        Supplier<@Nullable Object> body,
        int next) {
      this.name = name;
      this.target = target;
      this.arguments = arguments;
      this.body = body;
      this.next = next;
    }

    @Override
    public String name() {
      return name;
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
          ? body.get()
          : interceptors.get(next).intercept(new Step(name, target, arguments, body, next + 1));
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
