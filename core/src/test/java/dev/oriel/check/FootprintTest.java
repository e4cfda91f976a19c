package dev.oriel.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class FootprintTest {
  @Test
  void twoShareAByteExactlyIfTheirSetsOfBytesDo() {
    long seed = Long.getLong("oriel.seed", System.nanoTime());
    var random = new SplittableRandom(seed);
    for (int i = 0; i < 20_000; i++) {
      var both = new BitSet();
      var other = new BitSet();
      long common = any(random, both).commonByte(any(random, other));
      both.and(other);
      assertThat(common == Long.MAX_VALUE ? both.isEmpty() : both.get((int) common))
          .as("seed %d", seed)
          .isTrue();
    }
  }

  private static Footprint any(SplittableRandom random, BitSet bytes) {
    int offset = random.nextInt(100, 130);
    int length = random.nextInt(1, 5);
    int stride = random.nextInt(-12, 13);
    int count = random.nextInt(1, 7);
    for (int run = 0; run < count; run++) {
      bytes.set(offset + run * stride, offset + run * stride + length);
    }
    return Footprint.of(offset, length, stride, count);
  }
}
