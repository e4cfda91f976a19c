package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An operation, a message or a collective call in flight. The call that reports its completion, or
 * its failure, makes it inactive. Waits and tests then succeed at once, and the any and some forms
 * pass over it. An inactive request is a null handle, unless it is a {@link Prequest}.
 */
public sealed class Request implements Freeable permits Prequest {
  final Guarded owner;

  /** Null while the request is inactive. */
  volatile @Nullable Flight flight;

  Request(Guarded owner, @Nullable Flight flight) {
    this.owner = owner;
    this.flight = flight;
  }

  /** Waits until the request is complete. */
  public final void waitFor() throws MPIException {
    var _ = waitStatus();
  }

  /** As {@link #waitFor}, and returns the envelope if this is a receive. */
  public final Status waitStatus() throws MPIException {
    try {
      Session.check();
      Flight pending = flight;
      if (pending != null) {
        pending.request().await();
      }
      return finish();
    } catch (RmaException e) {
      finishIfReported();
      throw owner.fail(e);
    }
  }

  /** Returns whether the request is complete, without waiting. */
  public final boolean test() throws MPIException {
    return testStatus() != null;
  }

  /** As {@link #waitStatus} if the request is complete. Otherwise returns null. */
  public final @Nullable Status testStatus() throws MPIException {
    try {
      Session.check();
      Flight pending = flight;
      return pending == null || pending.request().test() ? finish() : null;
    } catch (RmaException e) {
      finishIfReported();
      throw owner.fail(e);
    }
  }

  /** As {@link #testStatus}, but a request that has succeeded stays active for a later wait. */
  public final @Nullable Status getStatus() throws MPIException {
    boolean wasActive = flight != null;
    Status status = testStatus();
    if (wasActive && status != null) {
      flight = owner.call(() -> Flight.ended(status.copy()));
    }
    return status;
  }

  /**
   * Withdraws a receive that no message has matched. The request must still be completed or freed,
   * and {@link Status#isCancelled} tells whether it was withdrawn. A send goes on. Refused for a
   * window's request (V16) and for a collective call's.
   */
  public final void cancel() throws MPIException {
    owner.run(
        () -> {
          Session.check();
          Flight pending = flight;
          if (pending != null && pending.request().cancel()) {
            onCancelled(pending);
          }
        });
  }

  /** Returns whether this is {@link MPI#REQUEST_NULL}, or has been completed or freed. */
  public boolean isNull() {
    return flight == null;
  }

  /**
   * Makes this a null handle, and lets its message go on. Until it is complete, it is refused for a
   * window's request (V16), a collective call's, and a receive whose type has gaps, which only a
   * wait or a test unpacks.
   */
  @Override
  public void free() throws MPIException {
    Flight pending = flight;
    String what = pending == null ? null : pending.kind().unfreeable;
    if (what != null) {
      throw owner.fail(
          new RmaException(ErrorClass.REQUEST, what + " cannot be freed; wait for it or test it"));
    }
    flight = null;
  }

  /** Waits for all the requests, and then reports the first failure among them. */
  public static void waitAll(Request[] requests) throws MPIException {
    var _ = waitAllStatus(requests);
  }

  /** As {@link #waitAll}, and returns a status for each request. */
  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    return RequestBatch.over("awaitAll", requests, RequestBatch::awaitAll);
  }

  /** Completes all the requests and returns true if that need not wait. Otherwise does nothing. */
  public static boolean testAll(Request[] requests) throws MPIException {
    return testAllStatus(requests) != null;
  }

  /** As {@link #waitAllStatus} if that need not wait. Otherwise returns null. */
  public static Status @Nullable [] testAllStatus(Request[] requests) throws MPIException {
    return RequestBatch.over("testAll", requests, RequestBatch::testAll).orElse(null);
  }

  /** Waits for one request and returns its index, or {@link MPI#UNDEFINED} if none is active. */
  public static int waitAny(Request[] requests) throws MPIException {
    return waitAnyStatus(requests).getIndex();
  }

  /** As {@link #waitAny}, and returns a status that has the index. */
  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return RequestBatch.over("awaitAny", requests, batch -> batch.any(dev.oriel.Request::awaitAny))
        .orElseGet(Status::empty);
  }

  /** Completes one request if that need not wait, and returns its index or UNDEFINED. */
  public static int testAny(Request[] requests) throws MPIException {
    Status status = testAnyStatus(requests);
    return status == null ? MPI.UNDEFINED : status.getIndex();
  }

  /** As {@link #waitAnyStatus} if that need not wait. Otherwise returns null. */
  public static @Nullable Status testAnyStatus(Request[] requests) throws MPIException {
    return RequestBatch.over("testAny", requests, batch -> batch.any(dev.oriel.Request::testAny))
        .orElse(null);
  }

  /** Waits for a request, and returns the indexes of all that complete; null if none is active. */
  public static int @Nullable [] waitSome(Request[] requests) throws MPIException {
    return indexes(waitSomeStatus(requests));
  }

  /** As {@link #waitSome}, and returns statuses that have the indexes. */
  public static Status @Nullable [] waitSomeStatus(Request[] requests) throws MPIException {
    return RequestBatch.over(
            "awaitSome", requests, batch -> batch.some(dev.oriel.Request::awaitSome))
        .orElse(null);
  }

  /** As {@link #waitSome} without the wait, so that the result may be empty. */
  public static int @Nullable [] testSome(Request[] requests) throws MPIException {
    return indexes(testSomeStatus(requests));
  }

  /** As {@link #testSome}, and returns statuses that have the indexes. */
  public static Status @Nullable [] testSomeStatus(Request[] requests) throws MPIException {
    return RequestBatch.over("testSome", requests, batch -> batch.some(dev.oriel.Request::testSome))
        .orElse(null);
  }

  /** Makes the request inactive, once Oriel has reported its end. */
  final synchronized Status finish() {
    Flight ended = flight;
    flight = null;
    return ended == null ? Status.empty() : ended.landing().get();
  }

  /** For after a failure. A wait that was only interrupted leaves the request in flight. */
  final void finishIfReported() {
    Flight pending = flight;
    if (pending != null && !Profiling.unseen(pending.request()::isActive)) {
      finish();
    }
  }

  /** Nothing is left to unpack, so it may be freed. Another thread may have finished it by now. */
  private synchronized void onCancelled(Flight receive) {
    if (receive.equals(flight)) {
      flight = new Flight(Flight.Kind.RECEIVE, receive.request(), Status::cancelled);
    }
  }

  private static int @Nullable [] indexes(Status @Nullable [] statuses) {
    return statuses == null ? null : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
  }
}
