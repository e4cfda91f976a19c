package dev.oriel.layout;

import dev.oriel.jit.Outlined;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Copies between the bytes that a layout lists and a run of consecutive bytes. */
public final class Packing implements Layout.Runs {
  private final MemorySegment scattered;
  private final MemorySegment packed;
  private final boolean packs;
  private long packedOffset;

  private Packing(MemorySegment scattered, MemorySegment packed, long packedOffset, boolean packs) {
    this.scattered = scattered;
    this.packed = packed;
    this.packedOffset = packedOffset;
    this.packs = packs;
  }

  /** Gathers {@code length} bytes, from {@code position} on, of a layout placed at {@code base}. */
  @Outlined
  public static void pack(
      MemorySegment from,
      long base,
      Layout layout,
      long position,
      MemorySegment to,
      long toOffset,
      long length) {
    if (length == 0) {
      return;
    }
    if (layout.isContiguous()) {
      Copies.copy(from, base + layout.low() + position, to, toOffset, length);
    } else {
      layout.walk(base, position, position + length, new Packing(from, to, toOffset, true));
    }
  }

  /** The reverse of {@link #pack}. */
  @Outlined
  public static void unpack(
      MemorySegment from,
      long fromOffset,
      MemorySegment to,
      long base,
      Layout layout,
      long position,
      long length) {
    if (length == 0) {
      return;
    }
    if (layout.isContiguous()) {
      Copies.copy(from, fromOffset, to, base + layout.low() + position, length);
    } else {
      layout.walk(base, position, position + length, new Packing(to, from, fromOffset, false));
    }
  }

  /**
   * Copies the first {@code length} bytes of one layout to another with nothing in between, if both
   * are runs of one length at even steps. Returns whether they are.
   */
  public static boolean copyStrides(
      MemorySegment from,
      long at,
      Layout source,
      MemorySegment to,
      long into,
      Layout target,
      long length) {
    long run = Math.min(source.run(), target.run());
    long fromStride = stride(source, run);
    long toStride = stride(target, run);
    if (run == 0 || fromStride <= 0 || toStride <= 0 || length % run != 0) {
      return false;
    }
    Strides.copy(
        from, at + source.low(), fromStride, to, into + target.low(), toStride, run, length / run);
    return true;
  }

  /** Returns the step between a layout's runs of this length, or 0 if it has no such runs. */
  private static long stride(Layout layout, long run) {
    return layout.isContiguous() ? run : layout.run() == run ? layout.stride() : 0;
  }

  /** Returns why this thread cannot use a buffer for a layout, or null if it can. */
  public static @Nullable String fault(
      @Nullable MemorySegment buffer, Layout layout, boolean written) {
    if (buffer != null && (layout.low() < 0 || layout.high() > buffer.byteSize())) {
      return "has %d bytes, but the call needs bytes %d up to %d"
          .formatted(buffer.byteSize(), layout.low(), layout.high());
    }
    return fault(buffer, written);
  }

  /** Returns why this thread cannot use a buffer at all, or null if it can. */
  public static @Nullable String fault(@Nullable MemorySegment buffer, boolean written) {
    if (buffer == null) {
      return "is null";
    } else if (written && buffer.isReadOnly()) {
      return "is read-only";
    } else if (!buffer.scope().isAlive()) {
      return "belongs to an arena that is closed";
    }
    return buffer.isAccessibleBy(Thread.currentThread()) ? null : "is confined to another thread";
  }

  @Override
  public void accept(long offset, long length, long stride, long count) {
    if (packs) {
      Strides.copy(scattered, offset, stride, packed, packedOffset, length, length, count);
    } else {
      Strides.copy(packed, packedOffset, length, scattered, offset, stride, length, count);
    }
    packedOffset += length * count;
  }
}
