package dev.oriel.global.map;

import dev.oriel.Transaction;

/** Work on one part of a map, as one block of a transaction in each round. */
interface MapTask {
  enum Progress {
    DONE,
    AGAIN,
    /** It has found no room while loose spills held some, and has changed nothing. */
    CROWDED,
    /** It has found no room while entries held all the rest, and has changed nothing. */
    FULL
  }

  int owner();

  /** Returns at least as many longs as its next block takes. */
  int longs(MapLayout layout);

  /** Adds the steps of its next block. */
  void write(MapLayout layout, Transaction steps);

  /** Takes the outcome of that block. */
  Progress read(MapTable table, Transaction.Outcome outcome);

  /** Returns whether it has cells in the loose list, which must stay short. */
  default boolean holdsRoom() {
    return false;
  }

  /** Forgets what it has learnt of a table that has been replaced. It has changed no entry. */
  default void restart(MapLayout layout) {}
}
