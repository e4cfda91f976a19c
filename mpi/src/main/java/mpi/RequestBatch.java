package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One call on an array of requests, of which Oriel is given those that are active. */
final class RequestBatch {
  private final Request[] requests;
  private final dev.oriel.Request[] active;

  /** Where each active request is in the program's array. */
  private final int[] indexes;

  private RequestBatch(Request[] given) {
    Session.check();
    requests = Guarded.given(given, ErrorClass.REQUEST, "array of requests").clone();
    var found = new ArrayList<dev.oriel.Request>();
    indexes = new int[requests.length];
    for (int i = 0; i < requests.length; i++) {
      Flight flight = Guarded.given(requests[i], ErrorClass.REQUEST, "request").flight;
      if (flight != null) {
        indexes[found.size()] = i;
        found.add(flight.request());
      }
    }
    active = found.toArray(dev.oriel.Request[]::new);
  }

  static <T> T over(String name, Request[] requests, Function<RequestBatch, T> body)
      throws MPIException {
    RequestBatch batch = MPI.COMM_WORLD.call(() -> new RequestBatch(requests));
    try {
      return Profiling.once(name, List.of(batch.active), () -> body.apply(batch));
    } catch (RmaException e) {
      throw batch.settle(e).fail(e);
    }
  }

  Status[] awaitAll() {
    dev.oriel.Request.awaitAll(active);
    return finish(IntStream.range(0, requests.length));
  }

  Optional<Status[]> testAll() {
    return dev.oriel.Request.testAll(active)
        ? Optional.of(finish(IntStream.range(0, requests.length)))
        : Optional.empty();
  }

  /** Returns an empty status if none is active, and nothing if none is complete. */
  Optional<Status> any(Function<dev.oriel.Request[], OptionalInt> finder) {
    return active.length == 0
        ? Optional.of(Status.empty())
        : finder.apply(active).stream().mapToObj(i -> finish(indexes[i])).findFirst();
  }

  /** Returns nothing if none is active. */
  Optional<Status[]> some(Function<dev.oriel.Request[], int[]> finder) {
    return active.length == 0
        ? Optional.empty()
        : Optional.of(finish(Arrays.stream(finder.apply(active)).map(i -> indexes[i])));
  }

  private Status[] finish(IntStream ended) {
    return ended.mapToObj(this::finish).toArray(Status[]::new);
  }

  private Status finish(int index) {
    return requests[index].finish().at(index);
  }

  /** Ends the requests that a failed call has reported, and returns whose handler is to run. */
  private Guarded settle(RmaException failure) {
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
