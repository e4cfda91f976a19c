package dev.oriel.cli.demo;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.LongUnaryOperator;

/** A word and its count. In memory that is one long for the count and then the spelling. */
final class Entry {
  /** Most frequent first, and ties in code-point order. */
  static final Comparator<Entry> RANKING =
      (a, b) ->
          a.count != b.count
              ? Long.compare(b.count, a.count)
              : Arrays.compareUnsigned(a.spelling, b.spelling);

  private final long count;
  private final long[] spelling;

  /** Copies the entry that starts {@code index} longs into {@code memory}. */
  Entry(LongUnaryOperator memory, long index) {
    count = memory.applyAsLong(index);
    spelling = new long[Math.toIntExact(lengthAt(memory, index) - 1)];
    for (int i = 0; i < spelling.length; i++) {
      spelling[i] = memory.applyAsLong(index + 1 + i);
    }
  }

  /** Returns the number of longs in the entry that starts {@code index} longs into memory. */
  static long lengthAt(LongUnaryOperator memory, long index) {
    long last = index + 1;
    while (!Word.endsSpelling(memory.applyAsLong(last))) {
      last++;
    }
    return last + 1 - index;
  }

  long count() {
    return count;
  }

  /** Returns the number of longs that the entry takes in memory. */
  int length() {
    return 1 + spelling.length;
  }

  boolean isSpelled(long[] other) {
    return Arrays.equals(spelling, other);
  }

  void copyTo(long[] memory, int index) {
    memory[index] = count;
    System.arraycopy(spelling, 0, memory, index + 1, spelling.length);
  }

  byte[] utf8() {
    ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(spelling.length, Long.BYTES));
    for (long packed : spelling) {
      bytes.putLong(packed);
    }
    int padding = Long.numberOfTrailingZeros(spelling[spelling.length - 1]) / Byte.SIZE;
    return Arrays.copyOf(bytes.array(), bytes.limit() - padding);
  }
}
