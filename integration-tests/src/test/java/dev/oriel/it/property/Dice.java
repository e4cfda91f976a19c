package dev.oriel.it.property;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The one source of a program's choices. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Both bounds are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Returns 0 up to {@code count} in any order. */
  List<Integer> shuffled(int count) {
    var numbers = new ArrayList<>(IntStream.range(0, count).boxed().toList());
    Collections.shuffle(numbers, random);
    return numbers;
  }

  /** Returns a small divisor of a number, or 1. */
  int divisorOf(int number) {
    return pick(IntStream.of(1, 2, 3, 4, 5, 8).filter(d -> number % d == 0).boxed().toList());
  }

  /** Returns the borders of up to {@code pieces} ranges that are not empty, both ends included. */
  int[] cuts(int from, int to, int pieces) {
    return IntStream.concat(
            IntStream.of(from, to), IntStream.range(1, pieces).map(_ -> between(from, to)))
        .distinct()
        .sorted()
        .toArray();
  }
}
