package dev.oriel.layout;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Copies runs of one length that lie at even steps. */
final class Strides {
  /** Fewer words do not pay for the views. */
  private static final int MANY_WORDS = 64;

  private static final long MAX_VIEW_BYTES = 1 << 30;

  private Strides() {}

  /**
   * This is one long method so that the JIT does not inline it. Deep in a caller, its loops would
   * be left with a call for each word, at a tenth of the speed.
   */
  static void copy(
      MemorySegment from,
      long at,
      long fromStride,
      MemorySegment to,
      long into,
      long toStride,
      long length,
      long count) {
    boolean nativeWords = length == Long.BYTES && from.isNative() && to.isNative();
    if (nativeWords && fromStride == Long.BYTES && suitsView(toStride, count)) {
      ByteBuffer row = view(from, at, fromStride, count);
      ByteBuffer column = view(to, into, toStride, count);
      for (int i = 0, j = 0, n = (int) count, step = (int) toStride; i < n; i++, j += step) {
        column.putLong(j, row.getLong(i * Long.BYTES));
      }
    } else if (nativeWords && toStride == Long.BYTES && suitsView(fromStride, count)) {
      ByteBuffer column = view(from, at, fromStride, count);
      ByteBuffer row = view(to, into, toStride, count);
      for (int i = 0, j = 0, n = (int) count, step = (int) fromStride; i < n; i++, j += step) {
        row.putLong(i * Long.BYTES, column.getLong(j));
      }
    } else if (nativeWords) {
      // A loop of its own, so that the JIT sees one kind of memory whatever else runs.
      for (long i = 0; i < count; i++, at += fromStride, into += toStride) {
        to.set(JAVA_LONG_UNALIGNED, into, from.get(JAVA_LONG_UNALIGNED, at));
      }
    } else if (length == Long.BYTES) {
      for (long i = 0; i < count; i++, at += fromStride, into += toStride) {
        to.set(JAVA_LONG_UNALIGNED, into, from.get(JAVA_LONG_UNALIGNED, at));
      }
    } else if (length == Integer.BYTES) {
      for (long i = 0; i < count; i++, at += fromStride, into += toStride) {
        to.set(JAVA_INT_UNALIGNED, into, from.get(JAVA_INT_UNALIGNED, at));
      }
    } else {
      for (long i = 0; i < count; i++, at += fromStride, into += toStride) {
        MemorySegment.copy(from, at, to, into, length);
      }
    }
  }

  private static boolean suitsView(long stride, long count) {
    return count >= MANY_WORDS && stride >= Long.BYTES && stride <= MAX_VIEW_BYTES / count;
  }

  private static ByteBuffer view(MemorySegment memory, long at, long stride, long count) {
    return Buffers.view(memory, at, stride * (count - 1) + Long.BYTES);
  }
}
