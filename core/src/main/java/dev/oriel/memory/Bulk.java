package dev.oriel.memory;

import java.lang.foreign.MemorySegment;

/** Copies and sums more memory than a core's own caches hold, with the {@link CopyThread}. */
public final class Bulk {
  /** Below this both ends may be in the caller's own cache. */
  static final long MUCH_BYTES = 512 << 10;

  private static final CopyThread HELPER =
      new CopyThread(
          !"false".equalsIgnoreCase(System.getProperty("oriel.helper")) && Cores.OWN.maySpare());

  private Bulk() {}

  /** As {@link MemorySegment#copy}, for a range that is known to fit both ends. */
  public static void copy(MemorySegment from, long at, MemorySegment to, long into, long length) {
    if (length < MUCH_BYTES) {
      MemorySegment.copy(from, at, to, into, length);
    } else {
      run(MemorySegment::copy, from, at, to, into, length);
    }
  }

  /** As the other form, for a loop that takes its offsets as positions in two layouts. */
  static void run(Loop loop, MemorySegment from, MemorySegment to, long position, long length) {
    if (length >= MUCH_BYTES && from.asOverlappingSlice(to).isEmpty()) {
      HELPER.run(loop, from, position, to, position, length);
    } else {
      loop.run(from, position, to, position, length);
    }
  }

  static void run(
      Loop loop, MemorySegment from, long at, MemorySegment to, long into, long length) {
    if (length >= MUCH_BYTES
        && (from.isNative() != to.isNative()
            || Math.abs(from.address() + at - (to.address() + into)) >= length)) {
      HELPER.run(loop, from, at, to, into, length);
    } else {
      loop.run(from, at, to, into, length);
    }
  }
}
