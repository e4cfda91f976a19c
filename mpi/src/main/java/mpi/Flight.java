package mpi;

import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Request} waits for.
 *
 * @param landing moves what has arrived into the buffer and gives the status, once Oriel has
 *     reported the request's end
 */
record Flight(Kind kind, dev.oriel.Request request, Supplier<Status> landing) {
  /** Decides what may be done in place of a wait. */
  enum Kind {
    SEND(null),
    RECEIVE(null),
    STAGED_RECEIVE("a receive whose type has gaps"),
    OPERATION("a window's request"),
    COLLECTIVE("a collective call's request");

    /** What to call it, if it cannot be freed. */
    final @Nullable String unfreeable;

    Kind(@Nullable String unfreeable) {
      this.unfreeable = unfreeable;
    }
  }

  static Flight send(dev.oriel.Request request) {
    return new Flight(Kind.SEND, request, Status::empty);
  }

  static Flight operation(dev.oriel.Request request) {
    return new Flight(Kind.OPERATION, request, Status::empty);
  }

  static Flight collective(dev.oriel.Request request, Runnable landing) {
    return new Flight(
        Kind.COLLECTIVE,
        request,
        () -> {
          landing.run();
          return Status.empty();
        });
  }

  /** A receive that ends with no envelope was cancelled, or has failed and gives no status. */
  static Flight receive(dev.oriel.Request request, Payload in) {
    return new Flight(
        in.isStaged() ? Kind.STAGED_RECEIVE : Kind.RECEIVE,
        request,
        () -> Profiling.unseen(request::status).map(in::received).orElseGet(Status::cancelled));
  }

  /** Returns what has ended and is yet to be reported. To Oriel it is a send to nobody. */
  static Flight ended(Status status) {
    dev.oriel.Request over =
        Profiling.unseen(() -> MPI.COMM_SELF.live().isend(MPI.PROC_NULL, 0, MemorySegment.NULL));
    return new Flight(Kind.SEND, over, status::copy);
  }
}
