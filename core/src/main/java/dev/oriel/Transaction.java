package dev.oriel;

/**
 * Steps on the {@code long}s of one part, for {@link Transactions}. One thread builds it at a time.
 *
 * <p>A <em>place</em> counts longs from the start of the part, whatever its displacement unit. A
 * <em>list</em> is a long that holds the place of its first record, or 0. A record's first long is
 * the list of those behind it. The steps that find a record set the <em>cursor</em> there, and
 * later steps of their block reach its longs as {@code HERE + 1}, {@code HERE + 2} and so on.
 *
 * <p>The steps run in order. {@link #expect}, {@link #follow}, {@link #search} and {@link #move}
 * are <em>tests</em>: each adds one long to the outcome, which is 0 if it has failed. A failed test
 * skips the rest of its {@link #block}, or of the transaction if it comes before the first block.
 * The steps before it stand.
 *
 * <p>If a step reaches outside the part, the call throws {@link ErrorClass#RMA_RANGE}, and if all
 * together pass more than {@link #MAX_RECORDS} records, {@link ErrorClass#COUNT}. No step has any
 * effect then.
 *
 * <p>Only Oriel implements this interface, so later releases may add methods.
 */
public interface Transaction {
  /** The place of the record at the cursor. */
  long HERE = 1L << 44;

  /** The place of the long that links to the record at the cursor. */
  long LINK = 2L << 44;

  /** The most longs that the steps may take, and that their outcome may. See {@link #room}. */
  int MAX_LONGS = 8000;

  /** The most records that one transaction may pass in lists. */
  int MAX_RECORDS = 1 << 16;

  /** Begins a block, and ends the one before. It has no cursor at first. */
  Transaction block();

  /**
   * Begins steps that run only if the block's first step has failed, or the first after its last
   * {@code otherwise}.
   */
  Transaction otherwise();

  /** Tests that the long at a place has a value. */
  default Transaction expect(long place, long value) {
    return expect(place, -1L, value);
  }

  /** Tests that the bits of a mask in the long at a place have a value. */
  Transaction expect(long place, long mask, long value);

  /** Tests that a list is not empty, and sets the cursor at its first record. Gives that place. */
  Transaction follow(long list);

  /**
   * Tests that a list has a record with this key, {@code offset} longs from its start, and sets the
   * cursor at the first such record. Gives that place.
   */
  Transaction search(long list, int offset, long... key);

  /**
   * Tests that a list has so many records, moves those to the front of another in their order, and
   * sets the cursor at the first of them. Gives that place. From a list to itself, it only tests.
   */
  Transaction move(long fromList, long toList, int records);

  /** Adds so many longs from a place to the outcome. */
  Transaction get(long place, int count);

  /** Stores longs at a place. */
  default Transaction put(long place, long... values) {
    return put(place, values, 0, values.length);
  }

  /** Stores a stretch of an array at a place. */
  Transaction put(long place, long[] values, int from, int count);

  /** Adds to the long at a place. */
  Transaction add(long place, long value);

  /** Copies the long at one place to another. */
  Transaction copy(long from, long to);

  /**
   * Returns how many more longs it can take. A step takes up to three, beside the longs that it
   * gets, puts or searches for. One that does not fit throws {@link ErrorClass#COUNT}.
   */
  int room();

  /** Drops all steps. */
  Transaction clear();

  /**
   * What the tests and gets of a transaction gave, for one thread to read in their order. Reading
   * starts with the steps before the first block. Each call first waits for the transaction, and
   * throws if that has failed.
   */
  interface Outcome {
    /** Returns whether no test has cut short the present block, or the steps before the first. */
    boolean isComplete();

    /** Returns whether the present block gave any more longs. */
    boolean hasNext();

    /** Returns the next long of the present block, or throws {@link ErrorClass#COUNT}. */
    long next();

    /** Fills a stretch of an array with the next longs of the present block. */
    void next(long[] into, int from, int count);

    /** Goes on to the next block, and returns whether there is one that ran. */
    boolean nextBlock();
  }
}
