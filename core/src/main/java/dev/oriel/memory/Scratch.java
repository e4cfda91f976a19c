package dev.oriel.memory;

import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A thread's work arrays, small enough to stay in the first-level cache. */
final class Scratch {
  static final int BYTES = 4096;

  private static final ThreadLocal<Scratch> MINE = ThreadLocal.withInitial(Scratch::new);

  /** Two arrays of one type, and the same two as segments. */
  record Pair<A>(A a, A b, MemorySegment left, MemorySegment right) {
    private static <A> Pair<A> of(
        int width, IntFunction<A> array, Function<A, MemorySegment> view) {
      A a = array.apply(BYTES / width);
      A b = array.apply(BYTES / width);
      return new Pair<>(a, b, view.apply(a), view.apply(b));
    }
  }

  private @Nullable Pair<byte[]> bytes;
  private @Nullable Pair<short[]> shorts;
  private @Nullable Pair<int[]> ints;
  private @Nullable Pair<long[]> longs;
  private @Nullable Pair<float[]> floats;
  private @Nullable Pair<double[]> doubles;

  static Scratch mine() {
    return MINE.get();
  }

  Pair<byte[]> bytes() {
    if (bytes == null) {
      bytes = Pair.of(1, byte[]::new, MemorySegment::ofArray);
    }
    return bytes;
  }

  Pair<short[]> shorts() {
    if (shorts == null) {
      shorts = Pair.of(2, short[]::new, MemorySegment::ofArray);
    }
    return shorts;
  }

  Pair<int[]> ints() {
    if (ints == null) {
      ints = Pair.of(4, int[]::new, MemorySegment::ofArray);
    }
    return ints;
  }

  Pair<long[]> longs() {
    if (longs == null) {
      longs = Pair.of(8, long[]::new, MemorySegment::ofArray);
    }
    return longs;
  }

  Pair<float[]> floats() {
    if (floats == null) {
      floats = Pair.of(4, float[]::new, MemorySegment::ofArray);
    }
    return floats;
  }

  Pair<double[]> doubles() {
    if (doubles == null) {
      doubles = Pair.of(8, double[]::new, MemorySegment::ofArray);
    }
    return doubles;
  }
}
