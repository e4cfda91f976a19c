package mpi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The process's buffered messages that have yet to leave, and its attached array. */
final class BufferedSends {
  /** A send that fails stays, for {@link #detach} to report. */
  private static final Set<dev.oriel.Request> PENDING = ConcurrentHashMap.newKeySet();

  private static byte @Nullable [] attached;

  private BufferedSends() {}

  static void send(Communicator live, int dest, int tag, Payload out) {
    dev.oriel.Request sending = live.isend(dest, tag, out.snapshot());
    Profiling.runUnseen(
        () -> {
          if (!sending.test()) {
            PENDING.add(sending);
            var _ = sending.future().thenRun(() -> PENDING.remove(sending));
          }
        });
  }

  static synchronized void attach(byte[] buffer) {
    Session.check();
    if (attached != null) {
      throw new RmaException(
          ErrorClass.BUFFER,
          "a buffer of " + attached.length + " bytes is attached already; detach it first");
    }
    attached = Guarded.given(buffer, ErrorClass.BUFFER, "buffer");
  }

  static byte @Nullable [] detach() {
    Session.check();
    Profiling.runUnseen(
        () -> {
          try {
            dev.oriel.Request.awaitAll(PENDING.toArray(dev.oriel.Request[]::new));
          } finally {
            PENDING.removeIf(request -> !request.isActive());
          }
        });
    return takeAttached();
  }

  private static synchronized byte @Nullable [] takeAttached() {
    byte[] buffer = attached;
    attached = null;
    return buffer;
  }
}
