package dev.oriel.check;

/** What an operation does to its target's bytes. */
public enum Use {
  GET,
  PUT,
  ACCUMULATE,
  /** An atomic update that returns the old value. */
  FETCH,
  /** An atomic read. */
  PEEK;

  /** Sets of uses, as masks. */
  public static final int ALL = -1;

  public static final int WITH_RESULT = GET.bit() | FETCH.bit() | PEEK.bit();
  static final int ATOMIC = ACCUMULATE.bit() | FETCH.bit() | PEEK.bit();
  private static final int READING = GET.bit() | PEEK.bit();

  @SuppressWarnings("EnumOrdinal")
  int bit() {
    return 1 << ordinal();
  }

  boolean isIn(int mask) {
    return (bit() & mask) != 0;
  }

  /** Reads go with reads, and atomic calls with each other in any mix (A2). */
  boolean goesWith(Use other) {
    return (isIn(READING) && other.isIn(READING)) || (isIn(ATOMIC) && other.isIn(ATOMIC));
  }
}
