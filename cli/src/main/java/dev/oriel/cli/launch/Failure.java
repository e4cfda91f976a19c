package dev.oriel.cli.launch;

import java.util.Optional;

/** A rank that ended by itself with a status other than 0. */
record Failure(int rank, long pid, int status, Optional<FailureNote> note) {
  /** A process that a signal ended has this status, plus the signal's number. */
  private static final int SIGNALLED = 128;

  private static final int LAST_SIGNAL = 64;

  boolean knockOn() {
    return note.isPresent() && note.get().knockOn();
  }

  /** Returns whether the program chose to exit. */
  boolean deliberate() {
    return note.isEmpty() && (status <= SIGNALLED || status > SIGNALLED + LAST_SIGNAL);
  }

  String describe() {
    if (note.isPresent()) {
      return "rank " + rank + " failed: " + note.get().summary();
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
