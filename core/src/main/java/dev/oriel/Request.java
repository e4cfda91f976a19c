package dev.oriel;

import dev.oriel.runtime.RequestSet;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * An operation or a message in flight. Once it is complete its buffers are free and its results are
 * in place. That says nothing about the target (C7, C8).
 *
 * <p>A request is <em>active</em> until a call has reported its completion. The any and some forms
 * pass over inactive requests, so a loop can give them the same array each time.
 */
public interface Request {
  /** Waits until the request is complete. Throws if the operation failed. */
  void await();

  /** Returns whether the request is complete, without waiting. Throws if the operation failed. */
  boolean test();

  /** Returns whether no call has yet reported the request's completion or its failure. */
  boolean isActive();

  /** Returns the message's envelope, if this is a receive whose completion has been reported. */
  Optional<Status> status();

  /** Waits for all the requests, and then throws the first failure among them. */
  static void awaitAll(Request... requests) {
    RequestSet.of(requests).awaitAll();
  }

  /** Returns whether all the requests are complete, without waiting. If not, all stay active. */
  static boolean testAll(Request... requests) {
    return RequestSet.of(requests).testAll();
  }

  /** Waits for one active request and returns its index, or nothing if none is active. */
  static OptionalInt awaitAny(Request... requests) {
    return RequestSet.of(requests).collect(1, true).findFirst();
  }

  /** Returns the index of one active request that is complete, without waiting. */
  static OptionalInt testAny(Request... requests) {
    return RequestSet.of(requests).collect(1, false).findFirst();
  }

  /** Waits for an active request, if there is one, and returns the indexes of all such complete. */
  static int[] awaitSome(Request... requests) {
    return RequestSet.of(requests).collect(Integer.MAX_VALUE, true).toArray();
  }

  /** Returns the indexes of the active requests that are complete, without waiting. */
  static int[] testSome(Request... requests) {
    return RequestSet.of(requests).collect(Integer.MAX_VALUE, false).toArray();
  }
}
