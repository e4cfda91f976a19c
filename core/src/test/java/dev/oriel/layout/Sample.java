package dev.oriel.layout;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A layout beside its model: the plain list of its bytes' offsets. */
record Sample(Layout layout, List<Long> offsets) {
  static Sample random(SplittableRandom random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(8)) {
      case 0 -> block(new int[] {0, 1, 1, 2, 3, 4, 4, 8, 8, 11}[random.nextInt(10)]);
      case 1, 2, 3 -> {
        Sample item = random(random, depth - 1);
        yield item.repeat(random.nextInt(12) == 0 ? 0 : random.nextInt(1, 5), item.step(random));
      }
      default -> sequence(random, depth - 1);
    };
  }

  long low() {
    return offsets.stream().min(Long::compare).orElse(0L);
  }

  long high() {
    return offsets.stream().max(Long::compare).orElse(-1L) + 1;
  }

  private static Sample block(int size) {
    return new Sample(Layout.block(size), LongStream.range(0, size).boxed().toList());
  }

  private Sample repeat(int count, long stride) {
    return new Sample(
        layout.repeat(count, stride),
        LongStream.range(0, count)
            .boxed()
            .flatMap(i -> offsets.stream().map(offset -> offset + i * stride))
            .toList());
  }

  /** Parts and steps often recur, which is when a layout merges them. */
  private static Sample sequence(SplittableRandom random, int depth) {
    Sample[] parts = new Sample[random.nextInt(1, 5)];
    long[] at = new long[parts.length];
    long step = random.nextInt(-9, 10);
    for (int i = 0; i < parts.length; i++) {
      boolean recurs = i > 0 && random.nextBoolean();
      parts[i] = recurs ? parts[i - 1] : random(random, depth);
      step = i == 0 || (recurs && i > 1) ? step : parts[i - 1].step(random);
      at[i] = i == 0 ? step : at[i - 1] + step;
    }
    return new Sample(
        Layout.sequence(at, Arrays.stream(parts).map(Sample::layout).toArray(Layout[]::new)),
        IntStream.range(0, parts.length)
            .boxed()
            .flatMap(i -> parts[i].offsets.stream().map(offset -> offset + at[i]))
            .toList());
  }

  /** Returns a distance to the next item: touching, apart, backwards, or perhaps interleaved. */
  private long step(SplittableRandom random) {
    long span = high() - low();
    return switch (random.nextInt(5)) {
      case 0 -> span;
      case 1, 2 -> span + random.nextInt(1, 20);
      case 3 -> -span - random.nextInt(3);
      default -> random.nextInt(-4, 12);
    };
  }
}
