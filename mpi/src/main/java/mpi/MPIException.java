package mpi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;

/** A failed call. Its message names the error class, the values at fault and the limit. */
public final class MPIException extends Exception {
  private static final long serialVersionUID = 1;

  /** One of the {@code MPI.ERR_} constants. */
  private final int errorClass;

  /** Creates an exception of the class {@link MPI#ERR_OTHER}. */
  public MPIException(String message) {
    this(MPI.ERR_OTHER, message);
  }

  /** Creates an exception of the class {@link MPI#ERR_OTHER}, with a cause. */
  public MPIException(Throwable cause) {
    super(cause);
    errorClass = MPI.ERR_OTHER;
  }

  MPIException(int errorClass, String message) {
    super(message);
    this.errorClass = errorClass;
  }

  MPIException(RmaException cause) {
    super("ERR_" + cause.errorClass() + ": " + cause.getMessage(), cause);
    errorClass = code(cause.errorClass());
  }

  /** Returns the kind of failure: one of the {@code MPI.ERR_} constants. */
  public int getErrorClass() {
    return errorClass;
  }

  /** Returns the error code, which always equals the class. */
  public int getErrorCode() {
    return errorClass;
  }

  /** A call that may fail. */
  interface Checked<T> {
    T call() throws MPIException;
  }

  /** Makes a call for a method that may declare no exception. */
  static <T> T unchecked(Checked<T> body) {
    try {
      return body.call();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private static int code(ErrorClass errorClass) {
    return switch (errorClass) {
      case ARG -> MPI.ERR_ARG;
      case ASSERT -> MPI.ERR_ASSERT;
      case BASE -> MPI.ERR_BASE;
      case BUFFER -> MPI.ERR_BUFFER;
      case COMM -> MPI.ERR_COMM;
      case COUNT -> MPI.ERR_COUNT;
      case DISP -> MPI.ERR_DISP;
      case ERRHANDLER -> MPI.ERR_ERRHANDLER;
      case GROUP -> MPI.ERR_GROUP;
      case INFO -> MPI.ERR_INFO;
      case INTERRUPTED -> MPI.ERR_INTERRUPTED;
      case IO -> MPI.ERR_IO;
      case KEYVAL -> MPI.ERR_KEYVAL;
      case LOCKTYPE -> MPI.ERR_LOCKTYPE;
      case LOCK_POISONED -> MPI.ERR_LOCK_POISONED;
      case NOT_SAME -> MPI.ERR_NOT_SAME;
      case NO_MEM -> MPI.ERR_NO_MEM;
      case OP -> MPI.ERR_OP;
      case PROC_FAILED -> MPI.ERR_PROC_FAILED;
      case RANK -> MPI.ERR_RANK;
      case REQUEST -> MPI.ERR_REQUEST;
      case REVOKED -> MPI.ERR_REVOKED;
      case ACCESS -> MPI.ERR_ACCESS;
      case NAME -> MPI.ERR_NAME;
      case RMA_ATTACH -> MPI.ERR_RMA_ATTACH;
      case RMA_CONFLICT -> MPI.ERR_RMA_CONFLICT;
      case RMA_FLAVOR -> MPI.ERR_RMA_FLAVOR;
      case RMA_RANGE -> MPI.ERR_RMA_RANGE;
      case RMA_SHARED -> MPI.ERR_RMA_SHARED;
      case RMA_SYNC -> MPI.ERR_RMA_SYNC;
      case ROOT -> MPI.ERR_ROOT;
      case SIZE -> MPI.ERR_SIZE;
      case TAG -> MPI.ERR_TAG;
      case TIMEOUT -> MPI.ERR_TIMEOUT;
      case TRUNCATE -> MPI.ERR_TRUNCATE;
      case TYPE -> MPI.ERR_TYPE;
      case WIN -> MPI.ERR_WIN;
      default -> MPI.ERR_OTHER;
    };
  }
}
