package mpi;

/** What a failed call does: one of the {@code ERRORS_} constants of {@link MPI} (H2). */
public final class Errhandler {
  static final Errhandler FATAL = new Errhandler("ERRORS_ARE_FATAL");
  static final Errhandler ABORT = new Errhandler("ERRORS_ABORT");
  static final Errhandler RETURN = new Errhandler("ERRORS_RETURN");

  private final String name;

  private Errhandler(String name) {
    this.name = name;
  }

  /** Ends the job, or returns. Outside Init and Finalize there is no job to end. */
  void handle(MPIException error, Guarded owner) {
    if (equals(RETURN) || !Session.isRunning()) {
      return;
    }
    Comm victims = equals(ABORT) && owner instanceof Comm comm ? comm : MPI.COMM_WORLD;
    Thread thread = Thread.currentThread();
    try {
      // This prints the stack, and lets a launcher name this rank as the cause.
      thread.getUncaughtExceptionHandler().uncaughtException(thread, error);
    } finally {
      Profiling.runUnseen(() -> victims.live().abort(1));
    }
  }

  /** Returns the constant's name. */
  @Override
  public String toString() {
    return name;
  }
}
