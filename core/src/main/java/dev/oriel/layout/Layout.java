package dev.oriel.layout;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An ordered list of bytes, as an immutable tree in which regular strides take constant space.
 *
 * <p>A byte's <em>offset</em> is its place in memory, and its <em>position</em> is its place in the
 * list. Constructors throw {@link ArithmeticException} past 64 bits, and {@link
 * IllegalArgumentException} past the limits below.
 */
public abstract sealed class Layout {
  public static final int MAX_DEPTH = 64;
  public static final int MAX_NODES = 1 << 22;

  private static final Block[] SMALL_BLOCKS = new Block[257];

  static {
    Arrays.setAll(SMALL_BLOCKS, size -> new Block(0, size));
  }

  public static final Layout EMPTY = SMALL_BLOCKS[0];

  /** Receives {@code count} runs of {@code length} bytes, {@code stride} apart. */
  @FunctionalInterface
  public interface Runs {
    void accept(long offset, long length, long stride, long count);
  }

  private final long size;
  private final long low;
  private final long high;
  private final int depth;
  private final int nodes;
  private final int hash;

  /** Computed on first use. Threads that race store the same value. */
  private @Nullable Boolean overlaps;

  private Layout(long size, long low, long high, int depth, long nodes, int hash) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("is nested more than " + MAX_DEPTH + " levels deep");
    }
    if (nodes > MAX_NODES) {
      throw new IllegalArgumentException("has more than " + MAX_NODES + " irregular blocks");
    }
    this.size = size;
    this.low = low;
    this.high = Math.addExact(low, Math.subtractExact(high, low));
    this.depth = depth;
    this.nodes = (int) nodes;
    this.hash = hash;
  }

  /** Returns {@code size} consecutive bytes from offset 0. */
  public static Layout block(long size) {
    return size < SMALL_BLOCKS.length ? SMALL_BLOCKS[(int) size] : new Block(0, size);
  }

  /** Returns each part in turn, moved by its offset. Merges what is adjacent or regular. */
  static Layout sequence(long[] offsets, Layout[] parts) {
    long[] at = new long[parts.length];
    Layout[] kept = new Layout[parts.length];
    int n = 0;
    for (int i = 0; i < parts.length; i++) {
      Layout part = parts[i];
      if (part.size == 0) {
        continue;
      }
      long offset = part.isContiguous() ? Math.addExact(offsets[i], part.low) : offsets[i];
      if (!part.isContiguous()) {
        kept[n] = part;
        at[n++] = offset;
      } else if (n > 0
          && kept[n - 1].isContiguous()
          && Math.addExact(at[n - 1], kept[n - 1].size) == offset) {
        kept[n - 1] = block(Math.addExact(kept[n - 1].size, part.size));
      } else {
        kept[n] = block(part.size);
        at[n++] = offset;
      }
    }
    if (n <= 1) {
      return n == 0 ? EMPTY : kept[0].shifted(at[0]);
    }
    long stride = Math.subtractExact(at[1], at[0]);
    for (int i = 1; i < n; i++) {
      if (Math.subtractExact(at[i], at[i - 1]) != stride || !kept[i].equals(kept[0])) {
        return Sequence.of(Arrays.copyOf(at, n), Arrays.copyOf(kept, n));
      }
    }
    return kept[0].shifted(at[0]).repeat(n, stride);
  }

  /** Returns this layout {@code count} times, {@code stride} bytes apart. */
  public final Layout repeat(long count, long stride) {
    if (count <= 1 || size == 0) {
      return count == 1 ? this : EMPTY;
    }
    if (isContiguous() && stride == size) {
      return block(Math.multiplyExact(count, size)).shifted(low);
    }
    if (this instanceof Repeat inner
        && stride % inner.count == 0
        && stride / inner.count == inner.stride) {
      return inner.item.repeat(Math.multiplyExact(count, inner.count), inner.stride);
    }
    return new Repeat(count, stride, this, Math.multiplyExact(count - 1, stride));
  }

  final Layout shifted(long by) {
    if (by == 0 || size == 0) {
      return this;
    }
    return switch (this) {
      case Block _ -> new Block(Math.addExact(low, by), size);
      case Repeat r -> r.item.shifted(by).repeat(r.count, r.stride);
      case Sequence _ -> Sequence.of(new long[] {by}, new Layout[] {this});
    };
  }

  public final long size() {
    return size;
  }

  /** The lowest offset. */
  public final long low() {
    return low;
  }

  /** One past the highest offset. */
  public final long high() {
    return high;
  }

  /** The size of the description, which is what a cached layout costs. */
  public final int nodes() {
    return nodes;
  }

  /** Whether the bytes run from {@link #low} to {@link #high} in order. */
  public final boolean isContiguous() {
    return this instanceof Block;
  }

  /** The length of its runs of consecutive bytes, if those are equal and evenly spaced, or 0. */
  public final long run() {
    return this instanceof Repeat r
        ? (r.item.isContiguous() ? r.item.size : 0)
        : isContiguous() ? size : 0;
  }

  /** The step from one such run to the next. */
  public final long stride() {
    return this instanceof Repeat r ? r.stride : size;
  }

  /** Whether some byte is known to be listed twice. */
  public final boolean overlaps() {
    Boolean known = overlaps;
    if (known == null) {
      known = Overlap.isIn(this);
      overlaps = known;
    }
    return known;
  }

  /** Reports the bytes at positions {@code from} up to {@code to}, with offsets moved by base. */
  public abstract void walk(long base, long from, long to, Runs runs);

  abstract boolean sameShape(Layout other);

  @Override
  public final boolean equals(@Nullable Object other) {
    return this == other || (other instanceof Layout that && hash == that.hash && sameShape(that));
  }

  @Override
  public final int hashCode() {
    return hash;
  }

  static final class Block extends Layout {
    private Block(long low, long size) {
      super(size, low, Math.addExact(low, size), 1, 1, Long.hashCode(low * 31 + size));
    }

    @Override
    public void walk(long base, long from, long to, Runs runs) {
      runs.accept(base + low() + from, to - from, 0, 1);
    }

    @Override
    boolean sameShape(Layout other) {
      return other instanceof Block && low() == other.low && size() == other.size;
    }
  }

  static final class Repeat extends Layout {
    final long count;
    final long stride;
    final Layout item;

    private Repeat(long count, long stride, Layout item, long reach) {
      super(
          Math.multiplyExact(count, item.size),
          Math.addExact(item.low, Math.min(reach, 0)),
          Math.addExact(item.high, Math.max(reach, 0)),
          item.depth + 1,
          item.nodes + 1L,
          Long.hashCode((count * 31 + stride) * 31 + item.hash));
      this.count = count;
      this.stride = stride;
      this.item = item;
    }

    @Override
    public void walk(long base, long from, long to, Runs runs) {
      long each = item.size;
      long i = from / each;
      long skip = from - i * each;
      if (skip != 0) {
        item.walk(base + i * stride, skip, Math.min(each, to - i * each), runs);
        i++;
      }
      long whole = to / each;
      if (i < whole && item.isContiguous()) {
        runs.accept(base + i * stride + item.low, each, stride, whole - i);
        i = whole;
      }
      for (; i < whole; i++) {
        item.walk(base + i * stride, 0, each, runs);
      }
      if (i == whole && to > whole * each) {
        item.walk(base + i * stride, 0, to - whole * each, runs);
      }
    }

    @Override
    boolean sameShape(Layout other) {
      return other instanceof Repeat r
          && count == r.count
          && stride == r.stride
          && item.equals(r.item);
    }
  }

  static final class Sequence extends Layout {
    final long[] offsets;
    final Layout[] parts;

    /** The position at which each part ends. */
    private final long[] ends;

    private Sequence(
        long[] offsets, Layout[] parts, long[] ends, long low, long high, int depth, long nodes) {
      super(
          ends[ends.length - 1],
          low,
          high,
          depth,
          nodes,
          Arrays.hashCode(offsets) * 31 + Arrays.hashCode(parts));
      this.offsets = offsets;
      this.parts = parts;
      this.ends = ends;
    }

    private static Sequence of(long[] offsets, Layout[] parts) {
      long[] ends = new long[parts.length];
      long low = Long.MAX_VALUE;
      long high = Long.MIN_VALUE;
      int depth = 0;
      long nodes = 1;
      for (int i = 0; i < parts.length; i++) {
        Layout part = parts[i];
        ends[i] = Math.addExact(i == 0 ? 0 : ends[i - 1], part.size);
        low = Math.min(low, Math.addExact(offsets[i], part.low));
        high = Math.max(high, Math.addExact(offsets[i], part.high));
        depth = Math.max(depth, part.depth);
        nodes += part.nodes;
      }
      return new Sequence(offsets, parts, ends, low, high, depth + 1, nodes);
    }

    @Override
    public void walk(long base, long from, long to, Runs runs) {
      int found = Arrays.binarySearch(ends, from);
      for (int i = found < 0 ? -found - 1 : found + 1; from < to; from = ends[i++]) {
        long start = ends[i] - parts[i].size;
        parts[i].walk(base + offsets[i], from - start, Math.min(to, ends[i]) - start, runs);
      }
    }

    @Override
    boolean sameShape(Layout other) {
      return other instanceof Sequence s
          && Arrays.equals(offsets, s.offsets)
          && Arrays.equals(parts, s.parts);
    }
  }
}
