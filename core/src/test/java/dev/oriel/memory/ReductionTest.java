package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReductionTest {
  @ParameterizedTest
  @EnumSource(names = {"SUM", "PROD", "MAX", "MIN", "BAND", "BOR", "BXOR", "LAND", "LOR", "LXOR"})
  void manyNumbersAreCombinedAsIfEachWereAlone(Op op) {
    Stream.of(Element.values())
        .filter(element -> Ops.allows(op, element) && Ops.allowsCompareAndSwap(element))
        .forEach(element -> check(op, element));
  }

  /** Takes each pair of edge values. Their odd count leaves the last word partly filled. */
  private static void check(Op op, Element element) {
    int width = element.width();
    long top = -1L << (Byte.SIZE * width - 1);
    long[] values = {0, -1, 1, top, 0, ~top, -(top >> 1)};
    int count = values.length * values.length;
    byte[] target = new byte[(count + 1) * width];
    byte[] expected = new byte[target.length];
    MemorySegment source = MemorySegment.ofArray(new byte[target.length]);
    for (int i = 0; i < count; i++) {
      long a = values[i / values.length];
      long b = values[i % values.length];
      long at = (long) i * width;
      Ops.store(MemorySegment.ofArray(target), at, width, a);
      Ops.store(source, at, width, b);
      Ops.store(MemorySegment.ofArray(expected), at, width, Ops.combine(element, op, a, b));
    }
    Span into = Span.from(0, MemorySegment.ofArray(target));
    Reduction.apply(element, op, into, Span.from(0, source), null, 0, (long) count * width);
    assertThat(target).as("%s on %s", op, element).isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource(names = {"SUM", "MAX", "BXOR", "REPLACE"})
  void aRunThatTwoThreadsShareIsCombinedOnce(Op op) {
    int[] source = new SplittableRandom(1).ints(300_001).toArray();
    int[] expected = new SplittableRandom(2).ints(source.length + 1).toArray();
    MemorySegment target = Arena.ofAuto().allocateFrom(JAVA_INT, expected);
    for (int round = 0; round < 5; round++) {
      Span from = Span.from(0, MemorySegment.ofArray(source));
      Reduction.apply(Element.INT, op, Span.from(0, target), from, null, 0, 4L * source.length);
      for (int i = 0; i < source.length; i++) {
        expected[i] = (int) Ops.combine(Element.INT, op, expected[i], source[i]);
      }
    }
    assertThat(target.toArray(JAVA_INT)).isEqualTo(expected);
  }
}
