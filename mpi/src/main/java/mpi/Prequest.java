package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A send or a receive that can be started again each time that it has completed. */
public final class Prequest extends Request {
  /** Null once freed. */
  private volatile @Nullable Supplier<Flight> starter;

  Prequest(Guarded owner, Supplier<Flight> starter) {
    super(owner, null);
    this.starter = starter;
  }

  /** Starts the message. A send takes what its buffer holds now. */
  public void start() throws MPIException {
    owner.run(() -> flight = idle().get());
  }

  /** Starts the requests in order. If one of them is active or freed, none is started. */
  public static void startAll(Prequest[] requests) throws MPIException {
    for (Prequest request : MPI.COMM_WORLD.call(() -> checked(requests))) {
      request.owner.call(request::idle);
    }
    for (Prequest request : requests) {
      request.start();
    }
  }

  /** Returns whether the request has been freed. */
  @Override
  public boolean isNull() {
    return starter == null;
  }

  @Override
  public void free() throws MPIException {
    super.free();
    starter = null;
  }

  private Supplier<Flight> idle() {
    Supplier<Flight> live = starter;
    if (live == null || flight != null) {
      throw new RmaException(
          ErrorClass.REQUEST,
          live == null ? "the request has been freed" : "the request is active; wait for it first");
    }
    return live;
  }

  private static Prequest[] checked(Prequest[] requests) {
    for (Prequest request : Guarded.given(requests, ErrorClass.REQUEST, "array of requests")) {
      Guarded.given(request, ErrorClass.REQUEST, "request");
    }
    return requests;
  }
}
