package mpi;

import dev.oriel.Cluster;
import dev.oriel.Interceptor;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets interceptors see each of the program's calls once (H6). Most calls here are one call of
 * Oriel's, which shows itself. The others go through {@link #once} or {@link #unseen}.
 */
final class Profiling {
  private static final ScopedValue<Boolean> HIDDEN = ScopedValue.newInstance();
  private static final List<Interceptor> INTERCEPTORS = new CopyOnWriteArrayList<>();

  private Profiling() {}

  static void add(Interceptor interceptor) {
    INTERCEPTORS.add(interceptor);
  }

  static Cluster.Builder install(Cluster.Builder builder) {
    ServiceLoader.load(Interceptor.class).forEach(Profiling::add);
    INTERCEPTORS.forEach(interceptor -> builder.interceptor(new Gate(interceptor)));
    return builder;
  }

  static boolean isOff() {
    return INTERCEPTORS.isEmpty();
  }

  /** Makes calls of Oriel's that the program did not ask for. */
  static <T extends @Nullable Object> T unseen(Supplier<T> body) {
    return INTERCEPTORS.isEmpty() ? body.get() : ScopedValue.where(HIDDEN, true).call(body::get);
  }

  static void runUnseen(Runnable body) {
    ScopedValue.where(HIDDEN, true).run(body);
  }

  /** Shows one call, however many of Oriel's the body makes. */
  @SuppressWarnings({"unchecked", "NullAway"}) // An interceptor returns the call's result.
  static <T extends @Nullable Object> T once(
      String name, Object receiver, Supplier<T> body, @Nullable Object... arguments) {
    if (INTERCEPTORS.isEmpty()) {
      return body.get();
    }
    var shown = Collections.unmodifiableList(Arrays.asList(arguments));
    return (T) new Step(name, receiver, shown, body, 0).proceedHidden();
  }

  private record Gate(Interceptor inner) implements Interceptor {
    @Override
    public @Nullable Object intercept(Call call) {
      return HIDDEN.isBound() ? call.proceed() : inner.intercept(call);
    }

    @Override
    public void control(int level) {
      inner.control(level);
    }
  }

  private record Step(
      String name,
      Object receiver,
      List<@Nullable Object> arguments,
      Supplier<? extends @Nullable Object> body,
      int next)
      implements Interceptor.Call {
    @Override
    public @Nullable Object proceed() {
      return next == INTERCEPTORS.size()
          ? body.get()
          : INTERCEPTORS.get(next).intercept(new Step(name, receiver, arguments, body, next + 1));
    }

    @Nullable Object proceedHidden() {
      return Profiling.<@Nullable Object>unseen(this::proceed);
    }
  }
}
