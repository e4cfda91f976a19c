package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Copies and sums more memory than a core's own caches hold.
 *
 * <p>Such work waits for memory, and a processor fetches ahead only within a page. So these loops
 * walk several pages side by side, which keeps up with a vectorised loop in C.
 */
public final class Bulk {
  /** Below this both ends may be in the cache, where the JDK's copy is faster. */
  private static final long MIN_COPY_BYTES = 512 << 10;

  private static final int LANES = 8;
  private static final int LANE_BYTES = 8 << 10;
  private static final int STEP_BYTES = 256;

  /**
   * Not a power of two: lanes a whole number of pages apart look alike to the processor, and each
   * load would wait for the store before it.
   */
  private static final int SUM_LANES = 5;

  /**
   * Lanes against {@link Memmove}. Each is about a sixth faster than the other: lanes in main
   * memory, and C in the cache that cores share. Where the data is depends on all else that the
   * host runs.
   */
  private static final Contest COPIES = new Contest();

  private Bulk() {}

  /** As {@link MemorySegment#copy}, for a range that is known to fit both ends. */
  public static void copy(MemorySegment from, long at, MemorySegment to, long into, long length) {
    if (length < MIN_COPY_BYTES) {
      MemorySegment.copy(from, at, to, into, length);
    } else {
      copyMuch(from.asSlice(at, length), to.asSlice(into, length));
    }
  }

  private static void copyMuch(MemorySegment from, MemorySegment to) {
    if (COPIES.isTrial()) {
      Memmove.linkSoon();
    }
    boolean inC = COPIES.picksSecond() && Memmove.takes(from, to);
    long start = System.nanoTime();
    if (inC) {
      Memmove.copy(from, to);
    } else {
      copyInLanes(from, to);
    }
    COPIES.record(inC, (double) (System.nanoTime() - start) / (double) from.byteSize());
  }

  private static void copyInLanes(MemorySegment from, MemorySegment to) {
    long length = from.byteSize();
    long done = 0;
    if (from.isNative() != to.isNative() || Math.abs(from.address() - to.address()) >= length) {
      for (; length - done >= LANES * LANE_BYTES; done += LANES * LANE_BYTES) {
        copyBlock(from, to, done);
      }
    }
    MemorySegment.copy(from, done, to, done, length - done);
  }

  private static void copyBlock(MemorySegment from, MemorySegment to, long at) {
    for (int step = 0; step < LANE_BYTES; step += STEP_BYTES) {
      for (int i = step; i < LANES * LANE_BYTES; i += LANE_BYTES) {
        MemorySegment.copy(from, at + i, to, at + i, STEP_BYTES);
      }
    }
  }

  /** Adds each {@code long} in one range to its counterpart in another. */
  static void addLongs(MemorySegment from, long at, MemorySegment to, long into, long length) {
    long lane = length / SUM_LANES & -Long.BYTES;
    for (long i = 0; i < lane; i += Long.BYTES) {
      addLong(from, at + i, to, into + i);
      addLong(from, at + lane + i, to, into + lane + i);
      addLong(from, at + 2 * lane + i, to, into + 2 * lane + i);
      addLong(from, at + 3 * lane + i, to, into + 3 * lane + i);
      addLong(from, at + 4 * lane + i, to, into + 4 * lane + i);
    }
    for (long i = SUM_LANES * lane; i < length; i += Long.BYTES) {
      addLong(from, at + i, to, into + i);
    }
  }

  private static void addLong(MemorySegment from, long at, MemorySegment to, long into) {
    to.set(
        JAVA_LONG_UNALIGNED,
        into,
        to.get(JAVA_LONG_UNALIGNED, into) + from.get(JAVA_LONG_UNALIGNED, at));
  }

  /** Adds each {@code double} in one range to its counterpart in another. */
  static void addDoubles(MemorySegment from, long at, MemorySegment to, long into, long length) {
    long lane = length / SUM_LANES & -Double.BYTES;
    for (long i = 0; i < lane; i += Double.BYTES) {
      addDouble(from, at + i, to, into + i);
      addDouble(from, at + lane + i, to, into + lane + i);
      addDouble(from, at + 2 * lane + i, to, into + 2 * lane + i);
      addDouble(from, at + 3 * lane + i, to, into + 3 * lane + i);
      addDouble(from, at + 4 * lane + i, to, into + 4 * lane + i);
    }
    for (long i = SUM_LANES * lane; i < length; i += Double.BYTES) {
      addDouble(from, at + i, to, into + i);
    }
  }

  private static void addDouble(MemorySegment from, long at, MemorySegment to, long into) {
    to.set(
        JAVA_DOUBLE_UNALIGNED,
        into,
        to.get(JAVA_DOUBLE_UNALIGNED, into) + from.get(JAVA_DOUBLE_UNALIGNED, at));
  }
}
