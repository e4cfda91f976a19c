package dev.oriel;

import dev.oriel.facade.RequestCalls;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/**
 * An operation, a message or a collective call in flight. Once it is complete its buffers are free
 * and its results are in place. That says nothing about the target (C7, C8).
 *
 * <p>A request is <em>active</em> until a call has reported its completion. The any and some forms
 * pass over inactive requests, so a loop can give them the same array each time.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Request {
  /** Waits until the request is complete. Throws if the operation failed. */
  void await();

  /** Returns whether the request is complete, without waiting. Throws if the operation failed. */
  boolean test();

  /**
   * Withdraws a receive that no message has matched yet, and returns whether that worked. The
   * request is then complete, with no {@link #status}. A send is never withdrawn. In either case
   * the request stays active.
   *
   * @throws RmaException {@link ErrorClass#REQUEST} for an operation or a collective call
   */
  boolean cancel();

  /** Returns whether no call has yet reported the request's completion or its failure. */
  boolean isActive();

  /**
   * Returns the message's envelope, if this is a receive whose completion has been reported, by a
   * call or by the {@link #future}.
   */
  Optional<Status> status();

  /**
   * Returns a future that completes when the request does, with no further call by the program. It
   * fails with an {@link RmaException} if the operation fails, if the other rank does, or if
   * closing the window or the cluster cuts the operation short. Each call returns the same future.
   *
   * <p>The future only observes. The request stays active, and {@link #await} and {@link #test}
   * report the same outcome. Until one of them has, an operation's failure is also thrown by the
   * next flush or unlock. The error handler runs for those calls and not for the future, and the
   * window's time limit does not apply to it. Cancelling or completing the future does not stop the
   * operation, whose buffers stay in use until the request is complete.
   *
   * <p>Callbacks run on virtual threads, or as usual on a thread that adds one to the future or
   * waits for it. They may block and may call Oriel, which holds up no other future. Give a long
   * computation an executor of its own. Neither a future nor a callback keeps the JVM alive.
   *
   * @throws RmaException {@link ErrorClass#BUFFER} for a receive or a result in a buffer from a
   *     confined arena, which no other thread can fill. The request is then as it was.
   */
  CompletableFuture<Void> future();

  /**
   * Returns one request for one or more others. It is complete when they all are, and fails if any
   * does. Reporting its completion reports theirs. It has no status, and cannot be cancelled.
   */
  static Request allOf(Request... requests) {
    return RequestCalls.allOf(requests);
  }

  /** Waits for all the requests, and then throws the first failure among them. */
  static void awaitAll(Request... requests) {
    RequestCalls.awaitAll(requests);
  }

  /** Returns whether all the requests are complete, without waiting. If not, all stay active. */
  static boolean testAll(Request... requests) {
    return RequestCalls.testAll(requests);
  }

  /** Waits for one active request and returns its index, or nothing if none is active. */
  static OptionalInt awaitAny(Request... requests) {
    return RequestCalls.any("awaitAny", requests, true);
  }

  /** Returns the index of one active request that is complete, without waiting. */
  static OptionalInt testAny(Request... requests) {
    return RequestCalls.any("testAny", requests, false);
  }

  /** Waits for an active request, if there is one, and returns the indexes of all such complete. */
  static int[] awaitSome(Request... requests) {
    return RequestCalls.some("awaitSome", requests, true);
  }

  /** Returns the indexes of the active requests that are complete, without waiting. */
  static int[] testSome(Request... requests) {
    return RequestCalls.some("testSome", requests, false);
  }
}
