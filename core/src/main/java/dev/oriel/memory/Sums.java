package dev.oriel.memory;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;

/**
 * The {@link Loop}s that add each 64-bit number in one native range to its counterpart in another.
 *
 * <p>They have the forms that JDK 25 vectorises, for three times the speed: over these kinds of
 * buffer, and with four loads ahead of four stores, since the ranges might overlap.
 */
final class Sums {
  /** A range's length is a multiple of this. */
  static final int STEP_BYTES = 4 * Long.BYTES;

  private Sums() {}

  static void longs(MemorySegment source, long at, MemorySegment target, long into, long length) {
    ByteBuffer from = view(source, at, length);
    ByteBuffer to = view(target, into, length);
    for (int i = 0, end = from.limit(); i < end; i += STEP_BYTES) {
      long a = to.getLong(i) + from.getLong(i);
      long b = to.getLong(i + 8) + from.getLong(i + 8);
      long c = to.getLong(i + 16) + from.getLong(i + 16);
      long d = to.getLong(i + 24) + from.getLong(i + 24);
      to.putLong(i, a).putLong(i + 8, b).putLong(i + 16, c).putLong(i + 24, d);
    }
  }

  static void doubles(MemorySegment from, long at, MemorySegment to, long into, long length) {
    addDoubles(view(from, at, length).asDoubleBuffer(), view(to, into, length).asDoubleBuffer());
  }

  private static void addDoubles(DoubleBuffer from, DoubleBuffer to) {
    for (int i = 0, end = from.limit(); i < end; i += 4) {
      double a = to.get(i) + from.get(i);
      double b = to.get(i + 1) + from.get(i + 1);
      double c = to.get(i + 2) + from.get(i + 2);
      double d = to.get(i + 3) + from.get(i + 3);
      to.put(i, a).put(i + 1, b).put(i + 2, c).put(i + 3, d);
    }
  }

  private static ByteBuffer view(MemorySegment memory, long at, long length) {
    return memory.asSlice(at, length).asByteBuffer().order(ByteOrder.nativeOrder());
  }
}
