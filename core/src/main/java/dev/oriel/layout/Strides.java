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

  static void copy(
      MemorySegment from,
      long at,
      long fromStride,
      MemorySegment to,
      long into,
      long toStride,
      long length,
      long count) {
    if (length == Long.BYTES && from.isNative() && to.isNative()) {
      copyNativeWords(from, at, fromStride, to, into, toStride, count);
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

  /** These have loops of their own, so that the JIT sees one kind of memory whatever else runs. */
  private static void copyNativeWords(
      MemorySegment from,
      long at,
      long fromStride,
      MemorySegment to,
      long into,
      long toStride,
      long count) {
    if (fromStride == Long.BYTES && suitsView(toStride, count)) {
      scatter(view(from, at, fromStride, count), view(to, into, toStride, count), (int) toStride);
    } else if (toStride == Long.BYTES && suitsView(fromStride, count)) {
      gather(view(from, at, fromStride, count), (int) fromStride, view(to, into, toStride, count));
    } else {
      for (long i = 0; i < count; i++, at += fromStride, into += toStride) {
        to.set(JAVA_LONG_UNALIGNED, into, from.get(JAVA_LONG_UNALIGNED, at));
      }
    }
  }

  private static boolean suitsView(long stride, long count) {
    return count >= MANY_WORDS && stride >= Long.BYTES && stride <= MAX_VIEW_BYTES / count;
  }

  private static ByteBuffer view(MemorySegment memory, long at, long stride, long count) {
    return Buffers.view(memory, at, stride * (count - 1) + Long.BYTES);
  }

  private static void scatter(ByteBuffer row, ByteBuffer column, int stride) {
    int count = row.limit() / Long.BYTES;
    for (int i = 0, j = 0; i < count; i++, j += stride) {
      column.putLong(j, row.getLong(i * Long.BYTES));
    }
  }

  private static void gather(ByteBuffer column, int stride, ByteBuffer row) {
    int count = row.limit() / Long.BYTES;
    for (int i = 0, j = 0; i < count; i++, j += stride) {
      row.putLong(i * Long.BYTES, column.getLong(j));
    }
  }
}
