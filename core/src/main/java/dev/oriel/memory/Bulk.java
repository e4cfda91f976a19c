package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Copies and sums more memory than a core's own caches hold.
 *
 * <p>Such work waits for memory, and a processor fetches ahead only within a page. So these loops
 * walk several pages side by side, which beats both {@code memcpy} and a vectorised sum.
 */
public final class Bulk {
  /** Below this both ends may be in the cache, where the JDK's copy is faster. */
  private static final long MIN_COPY_BYTES = 512 << 10;

  private static final int LANES = 8;
  private static final int LANE_BYTES = 8 << 10;
  private static final int STEP_BYTES = 256;

  private Bulk() {}

  /** As {@link MemorySegment#copy}, for a range that is known to fit both ends. */
  public static void copy(MemorySegment from, long at, MemorySegment to, long into, long length) {
    long done = 0;
    if (length >= MIN_COPY_BYTES && !mayOverlap(from, at, to, into, length)) {
      for (; length - done >= LANES * LANE_BYTES; done += LANES * LANE_BYTES) {
        copyLanes(from, at + done, to, into + done);
      }
    }
    MemorySegment.copy(from, at + done, to, into + done, length - done);
  }

  private static boolean mayOverlap(
      MemorySegment from, long at, MemorySegment to, long into, long length) {
    return from.isNative() == to.isNative()
        && Math.abs(from.address() + at - (to.address() + into)) < length;
  }

  private static void copyLanes(MemorySegment from, long at, MemorySegment to, long into) {
    for (int step = 0; step < LANE_BYTES; step += STEP_BYTES) {
      for (int i = step; i < LANES * LANE_BYTES; i += LANE_BYTES) {
        MemorySegment.copy(from, at + i, to, into + i, STEP_BYTES);
      }
    }
  }

  /** Adds each {@code long} of one segment to that of another, which is no shorter. */
  static void addLongs(MemorySegment from, MemorySegment to) {
    long lane = laneBytes(from);
    for (long at = 0; at < lane; at += Long.BYTES) {
      addLong(from, to, at);
      addLong(from, to, at + lane);
      addLong(from, to, at + 2 * lane);
      addLong(from, to, at + 3 * lane);
    }
    for (long at = 4 * lane; at < from.byteSize(); at += Long.BYTES) {
      addLong(from, to, at);
    }
  }

  static void addDoubles(MemorySegment from, MemorySegment to) {
    long lane = laneBytes(from);
    for (long at = 0; at < lane; at += Double.BYTES) {
      addDouble(from, to, at);
      addDouble(from, to, at + lane);
      addDouble(from, to, at + 2 * lane);
      addDouble(from, to, at + 3 * lane);
    }
    for (long at = 4 * lane; at < from.byteSize(); at += Double.BYTES) {
      addDouble(from, to, at);
    }
  }

  private static long laneBytes(MemorySegment words) {
    return words.byteSize() / 4 & -Long.BYTES;
  }

  private static void addLong(MemorySegment from, MemorySegment to, long at) {
    to.set(
        JAVA_LONG_UNALIGNED,
        at,
        to.get(JAVA_LONG_UNALIGNED, at) + from.get(JAVA_LONG_UNALIGNED, at));
  }

  private static void addDouble(MemorySegment from, MemorySegment to, long at) {
    to.set(
        JAVA_DOUBLE_UNALIGNED,
        at,
        to.get(JAVA_DOUBLE_UNALIGNED, at) + from.get(JAVA_DOUBLE_UNALIGNED, at));
  }
}
