package dev.oriel.cli.demo;

import dev.oriel.cli.launch.FileType;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** Turns the name that a user gave into a file that other processes can read at any offset. */
final class Inputs {
  private static final long RETRY_NANOS = 1_000_000;

  private Inputs() {}

  static Path path(String name) throws BadTextException {
    try {
      return Path.of(name);
    } catch (InvalidPathException _) {
      throw new BadTextException("this locale cannot express the name; try LC_ALL=C.UTF-8");
    }
  }

  /** Returns the file itself, or for a pipe a copy that lasts until this process exits. */
  static Path shareable(String name) throws BadTextException {
    if (name.equals("-")) {
      return copy(new FileInputStream(FileDescriptor.in).getChannel());
    }
    Path file = path(name);
    try {
      if (Files.isDirectory(file)) {
        throw new BadTextException("is a directory");
      }
      if (Files.isRegularFile(file)) {
        // A name such as /dev/stdin means another file in another process, so pass the real one.
        // A file under /proc claims to be empty, and a here-document's has no name.
        File real = file.toFile().getCanonicalFile();
        if (real.length() > 0 && real.canRead()) {
          return real.toPath();
        }
      } else if (FileType.of(file) != FileType.PIPE
          && !Files.isSameFile(file, Path.of("/dev/null"))) {
        throw new BadTextException("is a device, not a file or a pipe");
      }
      try (FileChannel in = FileChannel.open(file)) {
        return copy(in);
      }
    } catch (IOException e) {
      throw new BadTextException(e);
    }
  }

  private static Path copy(FileChannel in) throws BadTextException {
    String folder = System.getenv().getOrDefault("TMPDIR", "");
    Path parent = path(folder.isEmpty() ? System.getProperty("java.io.tmpdir") : folder);
    try {
      Path copy = Files.createTempFile(parent, "oriel-demo", ".txt");
      copy.toFile().deleteOnExit();
      try (OutputStream out = Files.newOutputStream(copy)) {
        ByteBuffer buffer = ByteBuffer.allocate(Share.CHUNK_BYTES);
        for (int count; (count = in.read(buffer.clear())) >= 0; ) {
          out.write(buffer.array(), 0, count);
          if (count == 0) {
            // Another program has left the descriptor non-blocking.
            LockSupport.parkNanos(RETRY_NANOS);
          }
        }
      }
      return copy;
    } catch (IOException e) {
      throw new BadTextException(
          "cannot be copied to " + parent + " for the ranks: " + BadTextException.describe(e));
    }
  }
}
