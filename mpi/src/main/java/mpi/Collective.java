package mpi;

import java.util.function.Supplier;

/**
 * A collective call whose arguments have been translated, in Oriel's two forms.
 *
 * @param in what it fills
 */
record Collective(Runnable blocking, Supplier<dev.oriel.Request> nonblocking, Payload in) {
  void run() {
    blocking.run();
    in.store();
  }

  Flight start() {
    return Flight.collective(nonblocking.get(), in::store);
  }
}
