package dev.oriel;

import org.jspecify.annotations.Nullable;

/** A failed call. The message names the call, the values at fault and the limit. */
public final class RmaException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kind of failure. */
  private final ErrorClass errorClass;

  /** Whether the call has left updates behind. */
  private final boolean inDoubt;

  /** Creates an exception without a cause. */
  public RmaException(ErrorClass errorClass, String message) {
    this(errorClass, message, null);
  }

  /** Creates an exception with a cause. */
  public RmaException(ErrorClass errorClass, String message, @Nullable Throwable cause) {
    this(errorClass, message, cause, false);
  }

  /** Creates an exception that may be {@linkplain #isInDoubt in doubt}. */
  public RmaException(
      ErrorClass errorClass, String message, @Nullable Throwable cause, boolean inDoubt) {
    super(message, cause);
    this.errorClass = errorClass;
    this.inDoubt = inDoubt;
  }

  /** Returns the kind of failure. */
  public ErrorClass errorClass() {
    return errorClass;
  }

  /**
   * Returns whether a call that gave up waiting has left updates that it could not withdraw, so
   * that to repeat them could apply them twice. After any other {@link ErrorClass#TIMEOUT} or
   * {@link ErrorClass#INTERRUPTED}, the call has updated nothing and never will (N5).
   */
  public boolean isInDoubt() {
    return inDoubt;
  }

  /** Returns the usual text with the error class added, so that a stack trace shows it. */
  @Override
  @SuppressWarnings("OverrideThrowableToString")
  public String toString() {
    return getClass().getName() + ": [" + errorClass + "] " + getMessage();
  }
}
