package dev.oriel.cli.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The kinds of file that Java's portable attributes do not tell apart. */
public enum FileType {
  /** A pipe or a socket. */
  PIPE,
  /** A character device, such as a terminal. */
  DEVICE,
  /** Anything else, or a file that cannot be examined. */
  OTHER;

  /** Returns the type of a file, following links. */
  public static FileType of(Path file) {
    try {
      return switch ((int) Files.getAttribute(file, "unix:mode") & /* S_IFMT */ 0xF000) {
        case 0x1000, 0xC000 -> PIPE;
        case 0x2000 -> DEVICE;
        default -> OTHER;
      };
    } catch (IOException _) {
      return OTHER;
    }
  }
}
