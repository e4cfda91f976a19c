package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tuned loops leave just what a plain one would, and nothing outside their range. */
class BulkTest {
  private static final int BYTES = 2 << 20;

  private static MemorySegment noise(boolean heap) {
    byte[] bytes = new byte[BYTES];
    new SplittableRandom(1).nextBytes(bytes);
    return heap ? MemorySegment.ofArray(bytes) : Arena.ofAuto().allocateFrom(JAVA_BYTE, bytes);
  }

  @ParameterizedTest
  @CsvSource({
    "3, 1000001, 524288", "3, 1000001, 600001", "1000001, 3, 524287",
    "3, 1000, 900000", "1000, 3, 900000", "0, 899999, 900000"
  })
  void copyIsAMoveEvenWhereTheRangesOverlap(long at, long into, long length) {
    for (boolean heap : new boolean[] {false, true}) {
      MemorySegment expected = noise(heap);
      MemorySegment.copy(expected, at, expected, into, length);
      MemorySegment original = noise(heap);
      MemorySegment actual = noise(heap);

      Bulk.copy(actual.copyFrom(original), at, actual.asSlice(1), into - 1, length);
      assertThat(actual.mismatch(expected)).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 4, 5, 512, 1027, 100_003})
  void sumsCoverEveryElementOnce(int count) {
    MemorySegment operands = noise(false);
    MemorySegment expected = Arena.ofAuto().allocate(BYTES);
    MemorySegment actual = Arena.ofAuto().allocate(BYTES);
    long doubles = BYTES / 2;
    for (long i = 0; i < 8L * count; i += 8) {
      operands.set(JAVA_DOUBLE_UNALIGNED, 5 + i, (double) i + 0.25);
      expected.set(JAVA_LONG_UNALIGNED, 9 + i, 2 * operands.get(JAVA_LONG_UNALIGNED, 5 + i));
      expected.set(JAVA_DOUBLE_UNALIGNED, doubles + i, 2.0 * (double) i + 0.5);
    }
    for (int twice = 0; twice < 2; twice++) {
      Layout all = Layout.block(8L * count);
      Span from = Span.of(operands, 5, all);
      Reduction.apply(Element.LONG, Op.SUM, Span.of(actual, 9, all), from, null, 0, all.size());
      Reduction.apply(
          Element.DOUBLE, Op.SUM, Span.of(actual, doubles, all), from, null, 0, all.size());
    }
    assertThat(actual.mismatch(expected)).isEqualTo(-1);
  }

  @Test
  void aSumLongerThanOneViewIsWhole() {
    long bytes = 2L * Reduction.MAX_SUM_BYTES + 24;
    Layout all = Layout.block(bytes);
    MemorySegment operands = Arena.ofAuto().allocate(bytes, 8);
    MemorySegment total = Arena.ofAuto().allocate(bytes + 8, 8);
    for (long i = 0; i < bytes; i += 8) {
      operands.set(JAVA_LONG_UNALIGNED, i, i + 1);
    }
    Reduction.apply(
        Element.LONG, Op.SUM, Span.of(total, 0, all), Span.of(operands, 0, all), null, 0, bytes);
    assertThat(total.asSlice(0, bytes).mismatch(operands)).isEqualTo(-1);
    assertThat(total.get(JAVA_LONG_UNALIGNED, bytes)).isZero();
  }
}
