package dev.oriel.cli.demo;

import java.util.Arrays;

/**
 * The word being read, lower-cased as it grows. An instance is cleared and used again.
 *
 * <p>Its <em>spelling</em> is UTF-8 packed big-endian into longs and ended by at least one zero
 * byte. So a spelling needs no length beside it, and unsigned order is code-point order.
 */
final class Word {
  private static final int DOTTED_CAPITAL_I = 0x130;
  private static final int DOT_ABOVE = 0x307;
  private static final int CAPITAL_SIGMA = 0x3A3;
  private static final int FINAL_SIGMA = 0x3C2;
  private static final int USUAL_LONGS = 16;

  private long[] spelling = new long[USUAL_LONGS];
  private long bytes;
  private boolean afterCasedLetter;

  /** The last byte of a sigma that is final unless a cased letter comes next; otherwise 0. */
  private long openSigma;

  /** Returns whether this long is the last of a spelling. */
  static boolean endsSpelling(long packed) {
    return (packed & 0xFF) == 0;
  }

  /** Appends a letter or digit. Returns false, and changes nothing, for any other character. */
  boolean append(int codePoint) {
    if (codePoint >= 0x80) {
      return appendBeyondAscii(codePoint);
    }
    int lower = codePoint | 0x20;
    boolean letter = lower >= 'a' && lower <= 'z';
    if (!letter && (codePoint < '0' || codePoint > '9')) {
      return false;
    }
    noteCase(letter);
    appendByte(lower);
    return true;
  }

  boolean isEmpty() {
    return bytes == 0;
  }

  /** Returns the number of longs in the spelling. */
  int length() {
    return (int) (bytes >>> 3) + 1;
  }

  long packed(int index) {
    return spelling[index];
  }

  long hash() {
    long hash = 0;
    for (int i = 0; i < length(); i++) {
      hash ^= spelling[i];
      hash = (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
      hash = (hash ^ (hash >>> 32)) * 0x9E3779B97F4A7C15L;
    }
    return hash ^ (hash >>> 32);
  }

  void clear() {
    if (spelling.length > USUAL_LONGS) {
      spelling = new long[USUAL_LONGS];
    }
    spelling[0] = 0;
    bytes = 0;
    afterCasedLetter = false;
    openSigma = 0;
  }

  // Unicode's full mapping differs from Character.toLowerCase in these two letters alone.
  // String.toLowerCase knows both, but takes quadratic time on a long word that is full of them.
  private boolean appendBeyondAscii(int codePoint) {
    if (!Character.isLetterOrDigit(codePoint)) {
      return false;
    }
    boolean mayEndWord = afterCasedLetter;
    if (Character.getType(codePoint) != Character.MODIFIER_LETTER) {
      noteCase(
          Character.isLowerCase(codePoint)
              || Character.isUpperCase(codePoint)
              || Character.isTitleCase(codePoint));
    }
    if (codePoint == CAPITAL_SIGMA && mayEndWord) {
      encode(FINAL_SIGMA);
      openSigma = bytes - 1;
    } else if (codePoint == DOTTED_CAPITAL_I) {
      encode('i');
      encode(DOT_ABOVE);
    } else {
      encode(Character.toLowerCase(codePoint));
    }
    return true;
  }

  private void noteCase(boolean cased) {
    if (openSigma != 0 && cased) {
      // The plain sigma is the code point after the final one.
      spelling[(int) (openSigma >>> 3)] += 1L << shift(openSigma);
    }
    openSigma = 0;
    afterCasedLetter = cased;
  }

  private void encode(int codePoint) {
    if (codePoint < 0x80) {
      appendByte(codePoint);
      return;
    }
    int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    appendByte(((0xFF80 >> following) & 0xFF) | (codePoint >> (6 * following)));
    for (int i = following - 1; i >= 0; i--) {
      appendByte(0x80 | ((codePoint >> (6 * i)) & 0x3F));
    }
  }

  private void appendByte(int value) {
    int index = (int) (bytes >>> 3);
    spelling[index] |= (long) value << shift(bytes);
    if (++bytes % Long.BYTES == 0) {
      if (index + 1 == spelling.length) {
        spelling = Arrays.copyOf(spelling, Math.multiplyExact(spelling.length, 2));
      }
      spelling[index + 1] = 0;
    }
  }

  private static int shift(long byteIndex) {
    return 56 - 8 * (int) (byteIndex & 7);
  }
}
