package dev.oriel.request;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.progress.Call;
import dev.oriel.progress.TimeLimit;
import dev.oriel.support.Failures;
import dev.oriel.wire.Condition;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Waits for, or tests, several requests of one rank at once. */
public final class RequestSet {
  private final PendingRequest[] requests;

  public RequestSet(PendingRequest... requests) {
    this.requests = requests;
    for (int i = 1; i < requests.length; i++) {
      if (requests[i].engine != requests[0].engine) {
        throw new RmaException(ErrorClass.REQUEST, "request " + i + " is not of this cluster");
      }
    }
  }

  /** Returns a request that stands for them all. */
  public PendingRequest combined() {
    if (requests.length == 0) {
      throw new RmaException(ErrorClass.REQUEST, "allOf needs at least one request");
    }
    PendingRequest first = requests[0];
    return new PendingRequest(
        first.engine, first.futures, first.owner, new Combined(List.of(requests)));
  }

  /** Takes the lock once, unless a request fails: its error handler must run without. */
  public void awaitAll() {
    if (requests.length == 0) {
      return;
    }
    int at = 0;
    boolean allOver = false;
    RuntimeException failure;
    requests[0].engine.lock();
    try {
      requests[0].owner.timeLimit().flush();
      for (; at < requests.length; at++) {
        requests[at].awaitLocked();
      }
      allOver = true;
      for (at = 0; at < requests.length; at++) {
        requests[at].reportLocked();
      }
      return;
    } catch (RuntimeException e) {
      failure = e;
    } finally {
      requests[0].engine.unlock();
    }
    var failures = new Failures();
    PendingRequest failed = requests[at];
    failures.collect(
        () -> {
          throw failed.failure(failure);
        });
    report(IntStream.range(at + 1, allOver ? requests.length : 0), failures);
  }

  public boolean testAll() {
    PendingRequest first = firstActive();
    Condition allOver = _ -> Arrays.stream(requests).allMatch(r -> !r.isActive() || r.isOver());
    if (first != null && !test(first, allOver)) {
      return false;
    }
    report(IntStream.range(0, requests.length));
    return true;
  }

  /** Reports up to {@code max} active requests that are over, and returns their indexes. */
  public IntStream collect(int max, boolean waits) {
    PendingRequest first = firstActive();
    var anyOver =
        Condition.of(Condition.ANYBODY, () -> over().findAny().isPresent(), () -> "a request");
    if (first == null || (!waits && !test(first, anyOver))) {
      return IntStream.empty();
    } else if (waits) {
      await(new Call(first.engine), first, anyOver);
    }
    int[] found = first.engine.get(() -> over().limit(max).toArray());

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
    report(indexes, new Failures());
  }

  private void report(IntStream indexes, Failures failures) {
    indexes.forEach(i -> failures.collect(requests[i]::report));
    failures.throwFirst();
  }

  private static void await(Call call, PendingRequest request, Condition condition) {
    try {
      call.locked(() -> request.owner.timeLimit().await(condition, 0));
    } catch (RuntimeException e) {
      throw request.failure(e);
    }
  }

  private static boolean test(PendingRequest request, Condition condition) {
    TimeLimit timeLimit = request.owner.timeLimit();
    try {
      return request.engine.get(
          () -> {
            if (!condition.isMet(0)) {
              timeLimit.poll();
            }
            // What is met needs no wait, and this only sends the batches.
            return condition.isMet(0) && timeLimit.awaitFor(condition, 0, 0);
          });
    } catch (RuntimeException e) {
      throw request.failure(e);
    }
  }
}
