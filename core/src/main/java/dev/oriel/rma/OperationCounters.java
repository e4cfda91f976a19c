package dev.oriel.rma;

/**
 * Counts the operations that one rank issues, and their bytes. Needs no lock.
 *
 * <p>An operation in shared memory is quicker than one atomic addition. So each thread adds to a
 * cell chosen by its id, and counts are lost only when two threads of one cell add at one instant.
 */
public final class OperationCounters {
  private static final int CELLS = 64;

  /** Two cache lines of longs, because neighbouring lines are fetched in pairs. */
  private static final int CELL_SHIFT = 4;

  private static final int OPERATIONS = 0;
  private static final int BYTES = 1;

  /** Operations on eight bytes, which are counted by one store. */
  private static final int WORDS = 2;

  private final long[] cells = new long[CELLS << CELL_SHIFT];

  void add(long bytes) {
    int at = ownCell();
    if (bytes == Long.BYTES) {
      cells[at + WORDS]++;
    } else {
      cells[at + BYTES] += bytes;
      cells[at + OPERATIONS]++;
    }
  }

  public long operations() {
    return sum(OPERATIONS) + sum(WORDS);
  }

  public long bytes() {
    return sum(BYTES) + Long.BYTES * sum(WORDS);
  }

  private static int ownCell() {
    return ((int) Thread.currentThread().threadId() & (CELLS - 1)) << CELL_SHIFT;
  }

  private long sum(int first) {
    long sum = 0;
    for (int at = first; at < cells.length; at += 1 << CELL_SHIFT) {
      sum += cells[at];
    }
    return sum;
  }
}
