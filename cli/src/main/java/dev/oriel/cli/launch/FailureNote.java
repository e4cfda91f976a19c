package dev.oriel.cli.launch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What a failing rank leaves in the job's folder, so that the launcher can name the root cause.
 *
 * @param knockOn whether the rank failed only because another had failed or left
 * @param summary one line
 * @param trace the stack trace, if there is one
 */
record FailureNote(boolean knockOn, String summary, String trace) {
  /** Bounds the walk along a chain of causes, which may be a cycle. */
  private static final int MAX_CAUSES = 32;

  static FailureNote of(int rank, Thread thread, Throwable thrown) {
    StringWriter trace = new StringWriter();
    trace.append("Exception in rank " + rank + ", thread \"" + thread.getName() + "\" ");
    thrown.printStackTrace(new PrintWriter(trace));
    String summary = thrown.toString().lines().findFirst().orElse("");
    return new FailureNote(isKnockOn(thrown), summary, trace.toString());
  }

  private static boolean isKnockOn(Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      if (cause instanceof RmaException e && e.errorClass() == ErrorClass.PROC_FAILED) {
        return true;
      }
    }
    return false;
  }

  /** Returns false if the note could not be written. */
  boolean write(Path folder, int rank) {
    try {
      String text = knockOn + "\n" + summary + "\n" + trace;
      Files.write(file(folder, rank), text.getBytes(StandardCharsets.UTF_8));
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  static Optional<FailureNote> read(Path folder, int rank) {
    try {
      String[] parts = Files.readString(file(folder, rank)).split("\n", 3);
      return parts.length < 3
          ? Optional.empty()
          : Optional.of(new FailureNote(Boolean.parseBoolean(parts[0]), parts[1], parts[2]));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  /** Keeps a note from being taken for that of the rank's next process. */
  static void remove(Path folder, int rank) throws IOException {
    Files.deleteIfExists(file(folder, rank));
  }

  private static Path file(Path folder, int rank) {
    return folder.resolve("failure-" + rank);
  }
}
