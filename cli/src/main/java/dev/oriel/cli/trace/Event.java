package dev.oriel.cli.trace;

/**
 * A call or an epoch, as it is known when it begins.
 *
 * @param subject the window, communicator or request that it is on, or the empty string
 * @param rank the target, peer or root, or {@link #NONE}
 * @param displacement {@link #NONE} if it has none
 * @param bytes {@link #NONE} if it moves no data
 */
record Event(Kind kind, String name, String subject, int rank, long displacement, long bytes) {
  static final int NONE = Integer.MIN_VALUE;

  /** In lower case, an event's category. */
  enum Kind {
    EPOCH,
    /** A call that synchronises, and so may wait for another rank. */
    WAIT,
    OPERATION,
    CALL
  }

  Event(Kind kind, String name, String subject, int rank) {
    this(kind, name, subject, rank, NONE, NONE);
  }
}
