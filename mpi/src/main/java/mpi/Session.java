package mpi;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import org.jspecify.annotations.Nullable;

/** The process's one membership of a job, from Init to Finalize. */
final class Session {
  private static volatile @Nullable Cluster cluster;
  private static volatile @Nullable Thread mainThread;
  private static volatile boolean finalized;

  private Session() {}

  static synchronized void start() {
    checkFresh();
    Cluster joined = Profiling.install(Cluster.builder()).join();
    MPI.COMM_WORLD.bind(joined.world());
    MPI.COMM_SELF.bind(joined.self());
    MPI.COMM_WORLD.labels.setName("MPI_COMM_WORLD");
    MPI.COMM_SELF.labels.setName("MPI_COMM_SELF");
    Info.describeEnvironment(MPI.COMM_WORLD.size);
    mainThread = Thread.currentThread();
    cluster = joined;
  }

  static synchronized void checkFresh() {
    if (isInitialized()) {
      throw new RmaException(ErrorClass.OTHER, "MPI.Init has already been called");
    }
  }

  static synchronized void end() {
    Cluster leaving = cluster();
    try {
      Profiling.runUnseen(
          () -> {
            Win.open().forEach(Win::abandonEpochs);
            awaitOthers(leaving.world());
            leaving.close();
          });
    } finally {
      finalized = true;
      cluster = null;
    }
  }

  /** Leaving withdraws the program's own memory, which the others may use until they get here. */
  private static void awaitOthers(Communicator world) {
    try {
      world.barrier();
    } catch (RmaException _) {
      // A rank is gone, or a collective failed earlier. Neither is a reason to stay.
    }
  }

  static Cluster cluster() {
    Cluster current = cluster;
    if (current == null) {
      throw new RmaException(
          ErrorClass.OTHER,
          finalized ? "MPI.Finalize has been called" : "MPI.Init has not been called");
    }
    return current;
  }

  static void check() {
    var _ = cluster();
  }

  static boolean isMainThread() {
    check();
    return Thread.currentThread().equals(mainThread);
  }

  static boolean isRunning() {
    return cluster != null;
  }

  static boolean isInitialized() {
    return cluster != null || finalized;
  }

  static boolean isFinalized() {
    return finalized;
  }
}
