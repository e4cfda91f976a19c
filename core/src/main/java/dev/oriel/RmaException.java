package dev.oriel;

import org.jspecify.annotations.Nullable;

/** A failed call. The message names the call, the values at fault and the limit. */
public final class RmaException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The kind of failure. */
  private final ErrorClass errorClass;

  /** Creates an exception without a cause. */
  public RmaException(ErrorClass errorClass, String message) {
    this(errorClass, message, null);
  }

  /** Creates an exception with a cause. */
  public RmaException(ErrorClass errorClass, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.errorClass = errorClass;
  }

  /** Returns the kind of failure. */
  public ErrorClass errorClass() {
    return errorClass;
  }

  /** Returns the usual text with the error class added, so that a stack trace shows it. */
  @Override
  @SuppressWarnings("OverrideThrowableToString")
  public String toString() {
    return getClass().getName() + ": [" + errorClass + "] " + getMessage();
  }
}
