package dev.oriel.layout;

import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a datatype is: a layout, and MPI's bounds (D2).
 *
 * @param element the one predefined type that it is built from, or null for a mix
 * @param explicitBounds whether the bounds stem from {@code resized}, and so outrank the data's
 */
public record TypeMap(
    Layout layout,
    long lowerBound,
    long extent,
    int alignment,
    @Nullable Element element,
    boolean explicitBounds,
    boolean predefined) {

  public static TypeMap of(Element element) {
    int alignment = element.alignment();
    Layout layout =
        element.family() == Element.Family.PAIR
            ? Layout.sequence(
                new long[] {0, alignment},
                new Layout[] {Layout.block(element.width()), Layout.block(Integer.BYTES)})
            : Layout.block(element.size());
    return new TypeMap(
        layout, 0, roundUp(layout.high(), alignment), alignment, element, false, true);
  }

  /** Returns block {@code i} as {@code lengths[i]} items of its type, at its offset in bytes. */
  public static TypeMap blocks(long[] lengths, long[] offsets, IntFunction<TypeMap> types) {
    Layout[] parts = new Layout[lengths.length];
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;
    int alignment = 1;
    Element element = null;
    boolean hasData = false;
    boolean explicit = false;
    for (int i = 0; i < parts.length; i++) {
      TypeMap block = types.apply(i).contiguous(lengths[i]);
      parts[i] = block.layout;
      if (block.layout.size() > 0) {
        element = !hasData || element == block.element ? block.element : null;
        alignment = Math.max(alignment, block.alignment);
        hasData = true;
      }
      if (block.explicitBounds && !explicit) {
        explicit = true;
        low = Long.MAX_VALUE;
        high = Long.MIN_VALUE;
      }
      if (block.explicitBounds || (!explicit && block.layout.size() > 0)) {
        long start = Math.addExact(offsets[i], block.lowerBound);
        low = Math.min(low, start);
        high = Math.max(high, Math.addExact(start, block.extent));
      }
    }
    Layout layout = Layout.sequence(offsets, parts);
    return hasData || explicit
        ? new TypeMap(
            layout, low, Math.subtractExact(high, low), alignment, element, explicit, false)
        : new TypeMap(layout, 0, 0, 1, null, false, false);
  }

  public TypeMap contiguous(long count) {
    return repeat(count, extent);
  }

  public TypeMap repeat(long count, long stride) {
    if (count == 0 || (layout.size() == 0 && !explicitBounds)) {
      return new TypeMap(Layout.EMPTY, 0, 0, 1, element, false, false);
    }
    long reach = Math.multiplyExact(count - 1, stride);
    return with(
        layout.repeat(count, stride),
        Math.addExact(lowerBound, Math.min(reach, 0)),
        Math.addExact(extent, Math.absExact(reach)),
        explicitBounds);
  }

  public TypeMap subarray(long[] sizes, long[] subsizes, long[] starts, boolean lastIsFastest) {
    Layout box = layout;
    long step = extent;
    long offset = 0;
    for (int i = 0; i < sizes.length; i++) {
      int d = lastIsFastest ? sizes.length - 1 - i : i;
      box = box.repeat(subsizes[d], step);
      offset = Math.addExact(offset, Math.multiplyExact(starts[d], step));
      step = Math.multiplyExact(step, sizes[d]);
    }
    return with(box.shifted(offset), 0, step, true);
  }

  public TypeMap resized(long newLowerBound, long newExtent) {
    long upperBound = Math.addExact(newLowerBound, newExtent);
    return with(layout, newLowerBound, upperBound - newLowerBound, true);
  }

  /** Takes the bounds from the data, and rounds the extent up as a C compiler pads a struct. */
  public TypeMap padded() {
    if (explicitBounds) {
      return this;
    }
    long span = Math.subtractExact(layout.high(), layout.low());
    return with(layout, layout.low(), roundUp(span, alignment), false);
  }

  private TypeMap with(Layout newLayout, long newLowerBound, long newExtent, boolean explicit) {
    return new TypeMap(newLayout, newLowerBound, newExtent, alignment, element, explicit, false);
  }

  private static long roundUp(long bytes, int alignment) {
    return Math.addExact(bytes, Math.floorMod(-bytes, alignment));
  }

  @Override
  public String toString() {
    String name = element == null ? "mixed types" : element.name();
    return predefined ? name : "a derived type (%d bytes of %s)".formatted(layout.size(), name);
  }
}
