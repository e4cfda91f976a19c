package dev.oriel.transport.rdma.verbs;

import dev.oriel.spi.Log;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What to make of the failures of DiSNI's calls. */
public final class Calls {
  private Calls() {}

  /** DiSNI's JNI provider reports some failures by returning null. */
  public static <T> T made(@Nullable T object, String kind) throws IOException {
    if (object == null) {
      throw new IOException("the device could not create a " + kind);
    }
    return object;
  }

  /** Runs one step of a tear-down, whose failure must not stop the rest. */
  public static void release(Callable<?> step) {
    try {
      step.call();
    } catch (Exception e) {
      Log.warn("an RDMA resource was not released", e);
    }
  }
}
