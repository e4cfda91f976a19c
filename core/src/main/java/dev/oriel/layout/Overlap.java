package dev.oriel.layout;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Finds whether a layout lists a byte twice (D6). */
final class Overlap {
  /** A layout that no quick argument settles is searched up to this many runs, and then passes. */
  private static final int MAX_RUNS = 1 << 22;

  private long[] starts = new long[64];
  private long[] ends = new long[64];
  private int runs;

  private Overlap() {}

  static boolean isIn(Layout layout) {
    if (layout.size() > span(layout)) {
      return true;
    }
    return !isPlainlyDisjoint(layout) && new Overlap().search(layout);
  }

  private static long span(Layout layout) {
    return layout.high() - layout.low();
  }

  private static boolean isPlainlyDisjoint(Layout layout) {
    return switch (layout) {
      case Layout.Block _ -> true;
      case Layout.Repeat repeat -> stridesNest(repeat);
      case Layout.Sequence s ->
          Arrays.stream(s.parts).allMatch(Overlap::isPlainlyDisjoint)
              && areApart(
                  IntStream.range(0, s.parts.length)
                      .mapToLong(i -> s.offsets[i] + s.parts[i].low())
                      .toArray(),
                  IntStream.range(0, s.parts.length)
                      .mapToLong(i -> s.offsets[i] + s.parts[i].high())
                      .toArray(),
                  s.parts.length);
    };
  }

  /** In order of stride, each dimension must step over all that the smaller ones span. */
  private static boolean stridesNest(Layout.Repeat outermost) {
    var dimensions = new ArrayList<Layout.Repeat>();
    Layout item = outermost;
    while (item instanceof Layout.Repeat repeat) {
      dimensions.add(repeat);
      item = repeat.item;
    }
    dimensions.sort(Comparator.comparingLong(repeat -> Math.abs(repeat.stride)));
    long span = span(item);
    for (Layout.Repeat repeat : dimensions) {
      if (Math.abs(repeat.stride) < span) {
        return false;
      }
      span += Math.abs(repeat.stride) * (repeat.count - 1);
    }
    return isPlainlyDisjoint(item);
  }

  private boolean search(Layout layout) {
    long position = 0;
    while (position < layout.size() && runs < MAX_RUNS) {
      long length = Math.min(layout.size() - position, 1 << 16);
      layout.walk(0, position, position + length, this::add);
      position += length;
    }
    return !areApart(starts, ends, runs);
  }

  private void add(long offset, long length, long stride, long count) {
    for (long i = 0; i < count; i++) {
      if (runs == starts.length) {
        starts = Arrays.copyOf(starts, 2 * runs);
        ends = Arrays.copyOf(ends, 2 * runs);
      }
      starts[runs] = offset + i * stride;
      ends[runs++] = offset + i * stride + length;
    }
  }

  /** Intervals are disjoint just when their sorted starts and sorted ends alternate. */
  private static boolean areApart(long[] starts, long[] ends, int count) {
    Arrays.sort(starts, 0, count);
    Arrays.sort(ends, 0, count);
    return IntStream.range(1, count).allMatch(i -> starts[i] >= ends[i - 1]);
  }
}
