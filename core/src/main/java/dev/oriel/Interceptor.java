package dev.oriel;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the calls that a program makes on communicators, windows, epochs and requests, as MPI's
 * profiling interface does (H6). It sees each call once, and none that Oriel makes itself.
 *
 * <p>To add one to an unchanged program, name its class in the system property {@code
 * oriel.interceptor}. It needs a public constructor without parameters, and is the innermost.
 *
 * @see Cluster.Builder#interceptor
 */
@FunctionalInterface
public interface Interceptor {
  /** Runs in place of the call, on the caller's thread, and returns the call's result. */
  @Nullable Object intercept(Call call);

  /** Receives {@link Cluster#profilingControl}: by convention 0 is off, 1 on and 2 flush (H7). */
  default void control(int level) {}

  /** One call on its way to Oriel. Only Oriel implements it, so later releases may add methods. */
  interface Call {
    /** Returns the method's name, such as {@code put}. */
    String name();

    /**
     * Returns the object that was called, or the list of requests for a static method of {@link
     * Request}. Calls on these references are not intercepted.
     */
    Object receiver();

    /** Returns the arguments, with primitives boxed. */
    List<@Nullable Object> arguments();

    /** Runs the remaining interceptors and then the call itself, and returns its result. */
    @Nullable Object proceed();
  }
}
