package dev.oriel.cli.launch;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** One of the launcher's output streams, which many ranks write to. */
final class Output {
  private final OutputStream stream;
  private final Object lock;
  private @Nullable Object midLine;

  /** Standard output and error share a lock, because they are often one pipe. */
  Output(OutputStream stream, Object lock) {
    this.stream = stream;
    this.lock = lock;
  }

  /** Writes the bytes as they are, after ending any line that another writer left open. */
  void write(Object writer, byte[] bytes, int length) throws IOException {
    if (length == 0) {
      return;
    }
    synchronized (lock) {
      if (midLine != null && !midLine.equals(writer)) {
        stream.write('\n');
      }
      stream.write(bytes, 0, length);
      midLine = bytes[length - 1] == '\n' ? null : writer;
    }
  }
}
