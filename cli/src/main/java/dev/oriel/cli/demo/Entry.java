package dev.oriel.cli.demo;

import java.util.Arrays;
import java.util.Comparator;

/** A word and its count. In an array that is one long for the count and then the spelling. */
final class Entry {
  /** Most frequent first, and ties in code-point order. */
  static final Comparator<Entry> RANKING =
      (a, b) ->
          a.count != b.count
              ? Long.compare(b.count, a.count)
              : Arrays.compareUnsigned(a.spelling, b.spelling);

  private final long count;
  private final long[] spelling;

  private Entry(long count, long[] spelling) {
    this.count = count;
    this.spelling = spelling;
  }

  /** Copies the entry that starts at an index. */
  static Entry at(long[] memory, int index) {
    int last = index + 1;
    while (!Word.endsSpelling(memory[last])) {
      last++;
    }
    return new Entry(memory[index], Arrays.copyOfRange(memory, index + 1, last + 1));
  }

  static Entry of(byte[] utf8, long count) {
    long[] spelling = new long[utf8.length / Long.BYTES + 1];
    for (int i = 0; i < utf8.length; i++) {
      spelling[i / Long.BYTES] |= Byte.toUnsignedLong(utf8[i]) << Word.shift(i);
    }
    return new Entry(count, spelling);
  }

  long count() {
    return count;
  }

  /** Returns the number of longs that the entry takes in an array. */
  int length() {
    return 1 + spelling.length;
  }

  void copyTo(long[] memory, int index) {
    memory[index] = count;
    System.arraycopy(spelling, 0, memory, index + 1, spelling.length);
  }

  byte[] utf8() {
    int padding = Long.numberOfTrailingZeros(spelling[spelling.length - 1]) / Byte.SIZE;
    byte[] bytes = new byte[Math.multiplyExact(spelling.length, Long.BYTES) - padding];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (spelling[i / Long.BYTES] >>> Word.shift(i));
    }
    return bytes;
  }
}
