package mpi;

/** What a failed call does: {@link MPI#ERRORS_ARE_FATAL} or {@link MPI#ERRORS_RETURN} (H2). */
public final class Errhandler {
  static final Errhandler FATAL = new Errhandler();
  static final Errhandler RETURN = new Errhandler();

  private Errhandler() {}

  /** Ends the job, or returns. Outside Init and Finalize there is no job to end. */
  void handle(MPIException error) {
    if (!equals(FATAL) || !Session.isRunning()) {
      return;
    }
    Thread thread = Thread.currentThread();
    try {
      // This prints the stack, and lets a launcher name this rank as the cause.
      thread.getUncaughtExceptionHandler().uncaughtException(thread, error);
    } finally {
      Profiling.runUnseen(() -> Session.cluster().world().abort(1));
    }
  }

  /** Returns the constant's name. */
  @Override
  public String toString() {
    return equals(FATAL) ? "ERRORS_ARE_FATAL" : "ERRORS_RETURN";
  }
}
