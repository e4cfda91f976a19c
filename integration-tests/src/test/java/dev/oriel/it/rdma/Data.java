package dev.oriel.it.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** Bytes that any rank can make again from a number. */
final class Data {
  private Data() {}

  static MemorySegment of(int seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return MemorySegment.ofArray(bytes);
  }

  static MemorySegment blank(int length) {
    return MemorySegment.ofArray(new byte[length]);
  }

  static void assertHolds(MemorySegment memory, long at, int seed, int length) {
    MemorySegment expected = of(seed, length);
    long wrong = memory.asSlice(at, length).mismatch(expected);
    assertThat(wrong)
        .as(
            () ->
                "the first byte that differs from data %d, and is %d"
                    .formatted(seed, memory.get(JAVA_BYTE, at + wrong)))
        .isEqualTo(-1);
  }
}
