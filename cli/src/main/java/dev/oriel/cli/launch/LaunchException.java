package dev.oriel.cli.launch;

/** A job could not be started. The command prints the message as one line, and exits with 1. */
public final class LaunchException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause. */
  public LaunchException(String message) {
    super(message);
  }

  LaunchException(String message, Throwable cause) {
    super(message + ": " + cause, cause);
  }
}
