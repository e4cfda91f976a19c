package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An operation or a message in flight. The call that reports its completion, or its failure, makes
 * it a null handle, for which waits and tests succeed at once.
 */
public final class Request {
  private final Guarded owner;
  private dev.oriel.@Nullable Request request;

  /** Set for a receive only. */
  private @Nullable Payload incoming;

  Request(Guarded owner, dev.oriel.@Nullable Request request, @Nullable Payload incoming) {
    this.owner = owner;
    this.request = request;
    this.incoming = incoming;
  }

  /** Waits until the request is complete. */
  public void waitFor() throws MPIException {
    var _ = waitStatus();
  }

  /** As {@link #waitFor}, and returns the envelope if this is a receive. */
  public Status waitStatus() throws MPIException {
    try {
      Session.check();
      if (request != null) {
        request.await();
      }
      return finish();
    } catch (RmaException e) {
      finishIfReported();
      throw owner.fail(e);
    }
  }

  /** Returns whether the request is complete, without waiting. */
  public boolean test() throws MPIException {
    return testStatus() != null;
  }

  /** As {@link #waitStatus} if the request is complete. Otherwise returns null. */
  public @Nullable Status testStatus() throws MPIException {
    try {
      Session.check();
      return request == null || request.test() ? finish() : null;
    } catch (RmaException e) {
      finishIfReported();
      throw owner.fail(e);
    }
  }

  /** Returns whether this is {@link MPI#REQUEST_NULL}, or has been completed or freed. */
  public boolean isNull() {
    return request == null;
  }

  /**
   * Makes this a null handle, and lets its message go on. Refused for a window's request (C9), and
   * for a receive whose type has gaps, which only a wait or a test unpacks.
   */
  public void free() throws MPIException {
    String fault = null;
    if (request == null) {
      fault = "the request is null";
    } else if (owner instanceof Win) {
      fault = "a window's request cannot be freed";
    } else if (incoming != null && incoming.isStaged()) {
      fault = "a receive whose type has gaps cannot be freed";
    }
    if (fault != null) {
      String advice = request == null ? "" : "; wait for it or test it";
      throw owner.fail(new RmaException(ErrorClass.REQUEST, fault + advice));
    }
    drop();
  }

  /** Waits for all the requests, and then reports the first failure among them. */
  public static void waitAll(Request[] requests) throws MPIException {
    var _ =
        over(
            "awaitAll",
            requests,
            batch -> {
              dev.oriel.Request.awaitAll(batch.pending);
              return batch.finishAll();
            });
  }

  /** Completes all the requests and returns true if that need not wait. Otherwise does nothing. */
  public static boolean testAll(Request[] requests) throws MPIException {
    return over(
        "testAll",
        requests,
        batch -> dev.oriel.Request.testAll(batch.pending) && batch.finishAll());
  }

  /** Waits for one request and returns its index, or {@link MPI#UNDEFINED} if all are null. */
  public static int waitAny(Request[] requests) throws MPIException {
    return over(
        "awaitAny", requests, batch -> batch.finishOne(dev.oriel.Request.awaitAny(batch.pending)));
  }

  /** Completes one request if that need not wait, and returns its index or UNDEFINED. */
  public static int testAny(Request[] requests) throws MPIException {
    return over(
        "testAny", requests, batch -> batch.finishOne(dev.oriel.Request.testAny(batch.pending)));
  }

  private Status finish() {
    dev.oriel.Request done = request;
    Payload arrived = incoming;
    if (done == null) {
      return Status.EMPTY;
    }
    drop();
    dev.oriel.Status status = arrived == null ? null : Profiling.unseen(done::status).orElse(null);
    if (arrived == null || status == null) {
      return Status.EMPTY;
    }
    arrived.store(status.byteSize());
    return new Status(status);
  }

  /** For after a failure. A wait that was only interrupted leaves the request in flight. */
  private void finishIfReported() {
    dev.oriel.Request pending = request;
    if (pending != null && !Profiling.unseen(pending::isActive)) {
      finish();
    }
  }

  private void drop() {
    request = null;
    incoming = null;
  }

  private static <T> T over(String name, Request[] requests, Function<Batch, T> body)
      throws MPIException {
    Batch batch = MPI.COMM_WORLD.call(() -> new Batch(requests));
    try {
      return Profiling.once(name, List.of(batch.pending), () -> body.apply(batch));
    } catch (RmaException e) {
      throw batch.settle(e).fail(e);
    }
  }

  /** The requests of an array that are not null. */
  private static final class Batch {
    final dev.oriel.Request[] pending;

    private final Request[] requests;
    private final int[] indexes;

    Batch(Request[] given) {
      Session.check();
      requests = Guarded.given(given, ErrorClass.REQUEST, "array of requests").clone();
      indexes =
          IntStream.range(0, given.length)
              .filter(i -> !Guarded.given(given[i], ErrorClass.REQUEST, "request").isNull())
              .toArray();
      pending =
          Arrays.stream(indexes).mapToObj(i -> given[i].request).toArray(dev.oriel.Request[]::new);
    }

    boolean finishAll() {
      Arrays.stream(requests).forEach(Request::finish);
      return true;
    }

    int finishOne(OptionalInt found) {
      if (found.isEmpty()) {
        return MPI.UNDEFINED;
      }
      int index = indexes[found.getAsInt()];
      requests[index].finish();
      return index;
    }

    /** Ends the requests that a failed call has reported, and returns whose handler is to run. */
    Guarded settle(RmaException failure) {
      Guarded culprit = MPI.COMM_WORLD;
      for (Request request : requests) {
        request.finishIfReported();
        if (failure.equals(request.owner.lastFailure)) {
          culprit = request.owner;
        }
      }
      return culprit;
    }
  }
}
