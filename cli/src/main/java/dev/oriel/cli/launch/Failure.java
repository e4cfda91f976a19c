package dev.oriel.cli.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A rank that ended by itself with a status other than 0, or in an abort.
 *
 * @param abort which rank aborted the job, and with what status
 * @param expulsion why the job gave the rank up, if the launcher has killed it for that
 */
record Failure(
    int rank,
    long pid,
    int status,
    Optional<FailureNote> note,
    Optional<String> abort,
    Optional<String> expulsion) {
  /** A process that a signal ended has this status, plus the signal's number. */
  private static final int SIGNALLED = 128;

  private static final int LAST_SIGNAL = 64;

  /** Returns how a rank that has ended failed, if it did. */
  static Optional<Failure> of(int rank, Process process, Path folder, Optional<String> expulsion) {
    Optional<String> abort;
    try {
      abort = Optional.of(Files.readString(abortFile(folder, rank))).filter(s -> !s.isEmpty());
    } catch (IOException _) {
      abort = Optional.empty();
    }
    int status = process.exitValue();
    return status == 0 && abort.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Failure(
                rank, process.pid(), status, FailureNote.read(folder, rank), abort, expulsion));
  }

  /** Returns where a rank writes of an abort, its own or another's, just before it halts. */
  static Path abortFile(Path folder, int rank) {
    return folder.resolve("abort-" + rank);
  }

  boolean knockOn() {
    return abort.isEmpty() && note.isPresent() && note.get().knockOn();
  }

  /** Returns whether the program chose to exit. */
  boolean deliberate() {
    return note.isEmpty()
        && abort.isEmpty()
        && (status <= SIGNALLED || status > SIGNALLED + LAST_SIGNAL);
  }

  String describe() {
    if (abort.isPresent()) {
      return abort.get();
    } else if (note.isPresent()) {
      return "rank " + rank + " failed: " + note.get().summary();
    } else if (expulsion.isPresent() && !deliberate()) {
      return "rank %s (pid %s) was killed, since the job had given it up: %s"
          .formatted(rank, pid, expulsion.get());
    }
    String exit = "rank " + rank + " (pid " + pid + ") exited with status " + status;
    return deliberate() ? exit : exit + ", as after " + signalName(status - SIGNALLED);
  }

  private static String signalName(int signal) {
    return switch (signal) {
      case 2 -> "SIGINT";
      case 6 -> "SIGABRT";
      case 9 -> "SIGKILL";
      case 15 -> "SIGTERM";
      default -> "signal " + signal;
    };
  }
}
