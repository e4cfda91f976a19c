package dev.oriel.memory;

import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * A thread's two work arrays of one type, and the same two as segments. They are small enough to
 * stay in the first-level cache.
 */
record Scratch(Object a, Object b, MemorySegment left, MemorySegment right) {
  static final int BYTES = 4096;

  static final ThreadLocal<Scratch> OF_BYTES = of(1, byte[]::new, MemorySegment::ofArray);
  static final ThreadLocal<Scratch> OF_SHORTS = of(2, short[]::new, MemorySegment::ofArray);
  static final ThreadLocal<Scratch> OF_INTS = of(4, int[]::new, MemorySegment::ofArray);
  static final ThreadLocal<Scratch> OF_LONGS = of(8, long[]::new, MemorySegment::ofArray);
  static final ThreadLocal<Scratch> OF_FLOATS = of(4, float[]::new, MemorySegment::ofArray);
  static final ThreadLocal<Scratch> OF_DOUBLES = of(8, double[]::new, MemorySegment::ofArray);

  private static <A> ThreadLocal<Scratch> of(
      int width, IntFunction<A> array, Function<A, MemorySegment> view) {
    return ThreadLocal.withInitial(
        () -> {
          A a = array.apply(BYTES / width);
          A b = array.apply(BYTES / width);
          return new Scratch(a, b, view.apply(a), view.apply(b));
        });
  }
}
