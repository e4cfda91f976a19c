package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An object with an error handler. Inside this package every refusal is an {@link RmaException}, as
 * in Oriel itself, and this class is where it meets the handler and becomes checked.
 */
abstract class Guarded {
  volatile Errhandler handler = Errhandler.FATAL;

  /** Set by Oriel's handler. It tells whose request failed, in a call on those of many owners. */
  volatile @Nullable RmaException lastFailure;

  /** Returns Oriel's object, or refuses the call if this is a null handle or MPI is not running. */
  abstract Object live();

  abstract boolean isNull();

  /** Replaces the error handler (H3). */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    call(
        () ->
            Profiling.once(
                "setErrorHandler",
                live(),
                () -> handler = given(errhandler, ErrorClass.ERRHANDLER, "error handler"),
                errhandler));
  }

  /** Returns the error handler. */
  public Errhandler getErrhandler() throws MPIException {
    return call(() -> Profiling.once("errorHandler", live(), () -> handler));
  }

  /** Runs the error handler on a code of the program's own, and returns if that does (H4). */
  public void callErrhandler(int errorCode) throws MPIException {
    run(
        () -> {
          Object live = live();
          var error =
              new MPIException(errorCode, "the program raised error " + errorCode + " on " + live);
          Profiling.once("callErrorHandler", live, () -> fail(error), errorCode);
        });
  }

  final <T extends @Nullable Object> T call(Supplier<T> body) throws MPIException {
    try {
      return body.get();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  final void run(Runnable body) throws MPIException {
    try {
      body.run();
    } catch (RmaException e) {
      throw fail(e);
    }
  }

  final MPIException fail(RmaException e) {
    return fail(new MPIException(e));
  }

  /** Runs the handler, which for a null handle is the world's (H1). */
  final MPIException fail(MPIException error) {
    Guarded owner = isNull() ? MPI.COMM_WORLD : this;
    owner.handler.handle(error, owner);
    return error;
  }

  static <T> T given(@Nullable T value, ErrorClass errorClass, String what) {
    if (value == null) {
      throw new RmaException(errorClass, "the " + what + " is null");
    }
    return value;
  }

  /**
   * Oriel is handed null for an argument that this layer finds unusable, so that it is refused in
   * its turn among the checks, or not at all if the call ignores it. This supplies the true reason.
   */
  static RmaException explained(RmaException e, ErrorClass errorClass, @Nullable String reason) {
    return reason == null || e.errorClass() != errorClass
        ? e
        : new RmaException(errorClass, reason);
  }
}
