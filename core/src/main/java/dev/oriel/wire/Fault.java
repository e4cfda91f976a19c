package dev.oriel.wire;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import org.jspecify.annotations.Nullable;

/** A failure on its way to the call that will throw it, on that call's thread. */
public record Fault(ErrorClass errorClass, String reason) {
  public static final Fault CLOSED = new Fault(ErrorClass.COMM, "the cluster is closed");

  public static void throwIfAny(@Nullable Fault fault) {
    if (fault != null) {
      throw fault.exception();
    }
  }

  public RmaException exception() {
    return new RmaException(errorClass, reason);
  }
}
