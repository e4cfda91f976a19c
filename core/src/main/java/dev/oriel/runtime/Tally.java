package dev.oriel.runtime;

/**
 * Counts the operations that one rank issues, and their bytes. Needs no lock.
 *
 * <p>An operation in shared memory is quicker than one atomic addition. So each thread adds to a
 * cell chosen by its id, and counts are lost only when two threads of one cell add at one instant.
 */
final class Tally {
  private static final int CELLS = 64;

  /** Two cache lines of longs, because neighbouring lines are fetched in pairs. */
  private static final int CELL_SHIFT = 4;

  private final long[] cells = new long[CELLS << CELL_SHIFT];

  void add(long bytes) {
    long[] all = cells;
    int at = ((int) Thread.currentThread().threadId() & (CELLS - 1)) << CELL_SHIFT;
    all[at + 1] += bytes;
    all[at]++;
  }

  long operations() {
    return sum(0);
  }

  long bytes() {
    return sum(1);
  }

  private long sum(int first) {
    long sum = 0;
    for (int at = first; at < cells.length; at += 1 << CELL_SHIFT) {
      sum += cells[at];
    }
    return sum;
  }
}
