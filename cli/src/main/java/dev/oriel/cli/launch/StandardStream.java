package dev.oriel.cli.launch;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/**
 * This process's standard output or error. Unlike {@code System.out} it reports errors, and waits
 * for a slow reader even if another program has left the descriptor non-blocking.
 */
public final class StandardStream extends OutputStream {
  /** Standard output. */
  public static final StandardStream OUT = new StandardStream(FileDescriptor.out, "/dev/stdout");

  static final StandardStream ERR = new StandardStream(FileDescriptor.err, "/dev/stderr");

  private static final long RETRY_NANOS = 1_000_000;
  private static final int PIECE_BYTES = 1 << 16;

  // A channel says how much a full descriptor took, where a stream only throws.
  private final FileChannel channel;
  private final Path name;

  private StandardStream(FileDescriptor descriptor, String name) {
    this.channel = new FileOutputStream(descriptor).getChannel();
    this.name = Path.of(name);
  }

  /** Returns whether both streams lead to one place, as on a terminal or after {@code 2>&1}. */
  static boolean areMerged() {
    try {
      return Files.isSameFile(OUT.name, ERR.name);
    } catch (IOException _) {
      return false;
    }
  }

  /** Returns whether a failed write means that the reader has left, as {@code head} does. */
  public boolean isPipe() {
    // The exception says "Broken pipe" only in English locales.
    return FileType.of(name) == FileType.PIPE;
  }

  boolean isDevice() {
    return FileType.of(name) == FileType.DEVICE;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int piece = Math.min(length - done, PIECE_BYTES);
      int count = channel.write(ByteBuffer.wrap(bytes, offset + done, piece));
      if (count == 0) {
        LockSupport.parkNanos(RETRY_NANOS);
      }
      done += count;
    }
  }
}
