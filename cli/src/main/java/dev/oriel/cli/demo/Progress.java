package dev.oriel.cli.demo;

import dev.oriel.Communicator;
import dev.oriel.Epoch;
import dev.oriel.LockType;
import dev.oriel.Window;
import java.util.function.DoubleConsumer;

/** The number of bytes that all ranks have read: one counter, in rank 0's part of a window. */
final class Progress implements AutoCloseable {
  private static final int STEP_BYTES = 1 << 20;

  private final Window window;
  private final long totalBytes;
  private final DoubleConsumer listener;
  private long unreportedBytes;

  /** Collective. The listener hears what fraction of the whole text has been read. */
  Progress(Communicator world, long totalBytes, DoubleConsumer listener) {
    this.window = world.allocateWindow(world.rank() == 0 ? Long.BYTES : 0);
    this.totalBytes = totalBytes;
    this.listener = listener;
  }

  void advance(long bytes) {
    unreportedBytes += bytes;
    if (unreportedBytes >= STEP_BYTES) {
      long before;
      try (Epoch _ = window.lock(LockType.SHARED, 0)) {
        before = window.fetchAndAdd(0, 0, unreportedBytes);
      }
      listener.accept((double) (before + unreportedBytes) / totalBytes);
      unreportedBytes = 0;
    }
  }

  @Override
  public void close() {
    window.close();
  }
}
