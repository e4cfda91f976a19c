package dev.oriel.stress;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Stands in for a mapped file. A test makes millions of states, too many for an arena each. */
public final class NativeMemory {
  private static final int LINE_BYTES = 64;
  private static final int SLAB_BYTES = 1 << 20;

  private static MemorySegment rest = MemorySegment.NULL;

  private NativeMemory() {}

  /** Returns zeroes that share no cache line with others. */
  public static synchronized MemorySegment allocate(int bytes) {
    int padded = Math.ceilDiv(bytes, LINE_BYTES) * LINE_BYTES;
    if (rest.byteSize() < padded) {
      rest = Arena.ofAuto().allocate(SLAB_BYTES, LINE_BYTES);
    }
    MemorySegment taken = rest.asSlice(0, bytes);
    rest = rest.asSlice(padded);
    return taken;
  }
}
