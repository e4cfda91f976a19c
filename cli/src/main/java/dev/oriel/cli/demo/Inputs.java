package dev.oriel.cli.demo;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Turns the name that a user gave into a file that other processes can read at any offset. */
final class Inputs {
  private static final int TYPE_MASK = 0xF000;
  private static final int PIPE = 0x1000;
  private static final int SOCKET = 0xC000;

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
      return copy(System.in);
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
      } else if (!isPipe(file) && !Files.isSameFile(file, Path.of("/dev/null"))) {
        throw new BadTextException("is a device, not a file or a pipe");
      }
      try (InputStream in = Files.newInputStream(file)) {
        return copy(in);
      }
    } catch (IOException e) {
      throw new BadTextException(e);
    }
  }

  static boolean isPipe(Path file) throws IOException {
    int type = (int) Files.getAttribute(file, "unix:mode") & TYPE_MASK;
    return type == PIPE || type == SOCKET;
  }

  private static Path copy(InputStream in) throws BadTextException {
    String folder = System.getenv().getOrDefault("TMPDIR", "");
    Path parent = path(folder.isEmpty() ? System.getProperty("java.io.tmpdir") : folder);
    try {
      Path copy = Files.createTempFile(parent, "oriel-demo", ".txt");
      copy.toFile().deleteOnExit();
      try (OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      return copy;
    } catch (IOException e) {
      throw new BadTextException(
          "cannot be copied to " + parent + " for the ranks: " + BadTextException.describe(e));
    }
  }
}
