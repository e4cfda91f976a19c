package dev.oriel.runtime;

import dev.oriel.ErrorClass;
import dev.oriel.Request;
import dev.oriel.RmaException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Waits for, or tests, several requests of one rank at once. */
public final class RequestSet {
  private final PendingRequest[] requests;

  private RequestSet(PendingRequest[] requests) {
    this.requests = requests;
  }

  /** Makes one of the static calls of {@link Request}, through the requests' interceptors. */
  @SuppressWarnings({"unchecked", "NullAway"}) // An interceptor returns the call's result.
  public static <T extends @Nullable Object> T call(
      String name, Request[] given, Function<RequestSet, T> body) {
    RequestSet set = of(given);
    Interception interception = given.length == 0 ? null : Interception.of(given[0]);
    return interception == null
        ? body.apply(set)
        : (T) interception.run(name, List.of(set.requests), () -> body.apply(set));
  }

  static RequestSet of(Request[] given) {
    var requests =
        new PendingRequest[Checks.given(given, ErrorClass.REQUEST, "array of requests").length];
    for (int i = 0; i < requests.length; i++) {
      if (!(Interception.unwrap(given[i]) instanceof PendingRequest request)
          || (i > 0 && request.engine != requests[0].engine)) {
        throw new RmaException(
            ErrorClass.REQUEST, "request " + i + " is null, or not of this cluster");
      }
      requests[i] = request;
    }
    return new RequestSet(requests);
  }

  public void awaitAll() {
    long waited = 0;
    for (PendingRequest request : requests) {
      if (request.isActive()) {
        waited = await(request, _ -> request.isOver(), request.work.awaited(), waited);
      }
    }
    report(IntStream.range(0, requests.length));
  }

  public boolean testAll() {
    PendingRequest first = firstActive();
    LongPredicate allOver = _ -> Arrays.stream(requests).allMatch(r -> !r.isActive() || r.isOver());
    if (first != null && !test(first, allOver)) {
      return false;
    }
    report(IntStream.range(0, requests.length));
    return true;
  }

  /** Reports up to {@code max} active requests that are over, and returns their indexes. */
  public IntStream collect(int max, boolean waits) {
    PendingRequest first = firstActive();
    LongPredicate anyOver = _ -> over().findAny().isPresent();
    if (first == null || (!waits && !test(first, anyOver))) {
      return IntStream.empty();
    } else if (waits) {
      await(first, anyOver, Engine.ANYBODY, 0);
    }
    int[] found;
    first.engine.lock();
    try {
      found = over().limit(max).toArray();
    } finally {
      first.engine.unlock();
    }
    report(Arrays.stream(found));
    return Arrays.stream(found);
  }

  private IntStream over() {
    return IntStream.range(0, requests.length)
        .filter(i -> requests[i].isActive() && requests[i].isOver());
  }

  private @Nullable PendingRequest firstActive() {
    return Arrays.stream(requests).filter(PendingRequest::isActive).findFirst().orElse(null);
  }

  private void report(IntStream indexes) {
    var failures = new Failures();
    indexes.forEach(i -> failures.collect(requests[i]::report));
    failures.throwFirst();
  }

  /** Takes and returns how long the call has waited. */
  private static long await(PendingRequest request, LongPredicate ready, int awaited, long waited) {
    try {
      request.engine.resume(waited);
      try {
        request
            .owner
            .timeLimit()
            .await(
                ready,
                awaited,
                () -> "a request" + (awaited == Engine.ANYBODY ? "" : " to world rank " + awaited));
        return request.engine.waits.waitedNanos;
      } finally {
        request.engine.unlock();
      }
    } catch (RuntimeException e) {
      throw request.failure(e);
    }
  }

  private static boolean test(PendingRequest request, LongPredicate ready) {
    Engine engine = request.engine;
    try {
      return engine.check(
          () -> {
            if (ready.test(0)) {
              engine.links.flush();
              return true;
            }
            engine.progress();
            return ready.test(0);
          });
    } catch (RuntimeException e) {
      throw request.failure(e);
    }
  }
}
