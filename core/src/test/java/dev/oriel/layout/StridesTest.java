package dev.oriel.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StridesTest {
  private static final int BYTES = 64 << 10;
  private static final long MIDDLE = BYTES / 2 + 3;

  private static MemorySegment noise(long seed, boolean heap) {
    byte[] bytes = new byte[BYTES];
    new SplittableRandom(seed).nextBytes(bytes);
    return heap ? MemorySegment.ofArray(bytes) : Arena.ofAuto().allocateFrom(JAVA_BYTE, bytes);
  }

  @ParameterizedTest
  @CsvSource({
    "8, 8, 24, 63", "8, 8, 24, 64", "8, 8, 13, 1001", "8, 21, 8, 1001", "8, 8, 8, 100",
    "8, 8, -16, 100", "8, -16, 8, 100", "8, 0, 8, 100", "8, 16, 24, 100", "4, 4, 12, 100",
    "5, 9, 5, 100", "8, 8, 16, 0"
  })
  void everyLoopMovesItsRunsAndNothingElse(long length, long fromStride, long toStride, long runs) {
    for (int heaps = 0; heaps < 4; heaps++) {
      MemorySegment from = noise(1, heaps % 2 == 1).asReadOnly();
      MemorySegment expected = noise(2, true);
      for (long i = 0; i < runs; i++) {
        MemorySegment.copy(from, MIDDLE + i * fromStride, expected, MIDDLE + i * toStride, length);
      }
      MemorySegment actual = noise(2, heaps >= 2);
      Strides.copy(from, MIDDLE, fromStride, actual, MIDDLE, toStride, length, runs);
      assertThat(actual.mismatch(expected)).isEqualTo(-1);
    }
  }
}
