package dev.oriel.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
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
    "5, 9, 5, 100", "2, 6, 2, 100", "1, 1, 3, 100", "8, 8, 16, 0"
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

  @Test
  void aDirectCopyBetweenLayoutsMovesWhatPackingWould() {
    var random = new SplittableRandom(7);
    int direct = 0;
    for (int i = 0; i < 5000; i++) {
      Layout source = Sample.random(random, 2).layout();
      Layout target = Sample.random(random, 2).layout();
      long length = Math.min(source.size(), target.size());
      MemorySegment from = MemorySegment.ofArray(random.longs(1024).toArray());
      MemorySegment actual = MemorySegment.ofArray(new long[1024]);
      MemorySegment expected = MemorySegment.ofArray(new long[1024]);
      if (Packing.copyStrides(from, 4096, source, actual, 4099, target, length)) {
        direct++;
        MemorySegment packed = MemorySegment.ofArray(new byte[(int) length]);
        Packing.pack(from, 4096, source, 0, packed, 0, length);
        Packing.unpack(packed, 0, expected, 4099, target, 0, length);
      }
      assertThat(actual.mismatch(expected)).as("pair %d of seed 7", i).isEqualTo(-1);
    }
    assertThat(direct).isGreaterThan(100);
  }
}
