package dev.oriel.memory;

import java.lang.foreign.MemorySegment;

/** Copies and sums more memory than a core's own caches hold, with the {@link CopyThread}. */
public final class Bulk {
  /** Below this both ends may be in the caller's own cache. */
  private static final long MUCH_BYTES = 512 << 10;

  private static final CopyThread HELPER =
      new CopyThread(
          !"false".equalsIgnoreCase(System.getProperty("oriel.helper")) && Cores.maySpare());

  /**
   * The JDK's copy against {@link Memmove}. Which is faster depends on the processor, and on which
   * cache holds the data just now.
   */
  private static final AdaptiveChoice COPIES = new AdaptiveChoice();

  private Bulk() {}

  /** As {@link MemorySegment#copy}, for a range that is known to fit both ends. */
  public static void copy(MemorySegment from, long at, MemorySegment to, long into, long length) {
    if (length < MUCH_BYTES) {
      MemorySegment.copy(from, at, to, into, length);
    } else {
      copyMuch(from, at, to, into, length);
    }
  }

  private static void copyMuch(
      MemorySegment from, long at, MemorySegment to, long into, long length) {
    if (COPIES.isTrial()) {
      Memmove.linkSoon();
    }
    boolean inC = COPIES.picksSecond() && Memmove.takes(from, to);
    long start = System.nanoTime();
    run(inC ? Memmove::copy : MemorySegment::copy, from, at, to, into, length);
    COPIES.record(inC, (double) (System.nanoTime() - start) / (double) length);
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
