package dev.oriel.cli.demo;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Text that cannot be counted. The message gives the cause, to follow the file's name. */
final class BadTextException extends Exception {
  private static final long serialVersionUID = 1;

  BadTextException(String cause) {
    super(cause);
  }

  BadTextException(IOException cause) {
    super(describe(cause), cause);
  }

  /** Returns the whole complaint, in one line even if the name has several. */
  String about(String name) {
    return name.replaceAll("\\R", "?") + ": " + getMessage();
  }

  static String describe(IOException failure) {
    return switch (failure) {
      case NoSuchFileException _ -> "no such file";
      case AccessDeniedException _ -> "permission denied";
      case FileSystemException e when e.getReason() != null -> e.getReason();
      default -> String.valueOf(failure.getMessage());
    };
  }
}
