package dev.oriel.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Copies runs of one length that lie at even steps. */
final class Strides {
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
    if (length == Long.BYTES && from.isNative() && to.isNative()) {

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
    } else if (length == Short.BYTES) {
      for (long i = 0; i < count; i++, at += fromStride, into += toStride) {
        to.set(JAVA_SHORT_UNALIGNED, into, from.get(JAVA_SHORT_UNALIGNED, at));
      }
    } else if (length == Byte.BYTES) {
      for (long i = 0; i < count; i++, at += fromStride, into += toStride) {
        to.set(JAVA_BYTE, into, from.get(JAVA_BYTE, at));
      }
    } else {
      for (long i = 0; i < count; i++, at += fromStride, into += toStride) {
        MemorySegment.copy(from, at, to, into, length);
      }
    }
  }
}
