package dev.oriel.transaction;

/**
 * How a transaction is written in longs. From its lowest bit, a step holds a place (46 bits), a
 * count (14) and its kind (4). Its operands follow it: see docs/protocol.md.
 *
 * <p>The results are a section for the steps before the first block, and one for each block. A
 * section's first long holds the index of its end, and the flags.
 */
final class Steps {
  static final int BLOCK = 0;
  static final int OTHERWISE = 1;
  static final int EXPECT = 2;
  static final int FOLLOW = 3;
  static final int SEARCH = 4;
  static final int MOVE = 5;
  static final int GET = 6;
  static final int PUT = 7;
  static final int ADD = 8;
  static final int COPY = 9;

  static final long COMPLETE = 1L << 32;

  /** In the first section: that it was cut short before any update, so that a wait can help. */
  static final long STUCK = 1L << 33;

  static final int MAX_COUNT = (1 << 14) - 1;

  private Steps() {}

  static long step(int kind, int count, long place) {
    return (long) kind << 60 | (long) count << 46 | place;
  }

  static int kind(long step) {
    return (int) (step >>> 60);
  }

  static int count(long step) {
    return (int) (step >>> 46) & MAX_COUNT;
  }

  static long place(long step) {
    return step & ((1L << 46) - 1);
  }
}
