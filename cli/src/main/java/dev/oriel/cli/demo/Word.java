package dev.oriel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.text.Normalizer;
import java.util.Arrays;

/**
 * The word being read, lower-cased as it grows and composed at its end. An instance is cleared and
 * used again.
 *
 * <p>Its <em>spelling</em> is UTF-8 packed big-endian into longs and ended by at least one zero
 * byte. So a spelling needs no length beside it, and unsigned order is code-point order.
 */
final class Word {
  private static final int DOTTED_CAPITAL_I = 0x130;
  private static final int DOT_ABOVE = 0x307;
  private static final int CAPITAL_SIGMA = 0x3A3;
  private static final int FINAL_SIGMA = 0x3C2;
  private static final int ZERO_WIDTH_SPACE = 0x200B;
  private static final int NON_JOINER = 0x200C;
  private static final int JOINER = 0x200D;
  private static final int BYTE_ORDER_MARK = 0xFEFF;
  private static final int USUAL_LONGS = 16;

  /** Text with nothing from here on is in Unicode's composed form already. */
  private static final int FIRST_MARK = 0x300;

  /** Sorting a run of marks takes quadratic time, so one that no language has goes in pieces. */
  private static final int MAX_MARKS = 128;

  private long[] spelling = new long[USUAL_LONGS];
  private long bytes;
  private boolean afterCasedLetter;
  private boolean mayCompose;

  /** The last byte of a sigma that is final unless a cased letter comes next; otherwise 0. */
  private long openSigma;

  /** Returns whether this long is the last of a spelling. */
  static boolean endsSpelling(long packed) {
    return (packed & 0xFF) == 0;
  }

  /** Takes the next character. Returns false, and changes nothing, if it separates words. */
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

  /** Brings the finished word into normalization form C, which equivalent spellings share. */
  void compose() {
    if (!mayCompose) {
      return;
    }
    ByteBuffer utf8 = ByteBuffer.allocate(Math.multiplyExact(length(), Long.BYTES));
    for (int i = 0; i < length(); i++) {
      utf8.putLong(spelling[i]);
    }
    String text = new String(utf8.array(), 0, (int) bytes, UTF_8);
    clear();
    int start = 0;
    for (int i = 0, marks = 0; i < text.length(); ) {
      int codePoint = text.codePointAt(i);
      i += Character.charCount(codePoint);
      marks = isMark(codePoint) ? marks + 1 : 0;
      if (marks == MAX_MARKS || i == text.length()) {
        encode(Normalizer.normalize(text.substring(start, i), Normalizer.Form.NFC));
        start = i;
        marks = 0;
      }
    }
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
    mayCompose = false;
    openSigma = 0;
  }

  // Unicode's full mapping differs from Character.toLowerCase in these two letters alone.
  // String.toLowerCase knows both, but takes quadratic time on a long word that is full of them.
  private boolean appendBeyondAscii(int codePoint) {
    if (!Character.isLetterOrDigit(codePoint)) {
      return !isEmpty() && extend(codePoint);
    }
    mayCompose |= codePoint >= FIRST_MARK || codePoint == DOTTED_CAPITAL_I;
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

  /** Takes what belongs to the letter before it, as in rule WB4 of Unicode's word boundaries. */
  private boolean extend(int codePoint) {
    int type = Character.getType(codePoint);
    if (isMark(codePoint) || codePoint == NON_JOINER || codePoint == JOINER) {
      if (type == Character.COMBINING_SPACING_MARK) {
        noteCase(false);
      }
      mayCompose = true;
      encode(codePoint);
      return true;
    }
    // A soft hyphen or a mark of direction is no part of the spelling.
    return type == Character.FORMAT
        && codePoint != ZERO_WIDTH_SPACE
        && codePoint != BYTE_ORDER_MARK;
  }

  private static boolean isMark(int codePoint) {
    int type = Character.getType(codePoint);
    return type == Character.NON_SPACING_MARK
        || type == Character.COMBINING_SPACING_MARK
        || type == Character.ENCLOSING_MARK;
  }

  private void noteCase(boolean cased) {
    if (openSigma != 0 && cased) {
      // The plain sigma is the code point after the final one.
      spelling[(int) (openSigma >>> 3)] += 1L << shift(openSigma);
    }
    openSigma = 0;
    afterCasedLetter = cased;
  }

  private void encode(String text) {
    for (int i = 0; i < text.length(); ) {
      int codePoint = text.codePointAt(i);
      encode(codePoint);
      i += Character.charCount(codePoint);
    }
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

  /** Returns where in its long a byte of a spelling is. */
  static int shift(long byteIndex) {
    return 56 - 8 * (int) (byteIndex & 7);
  }
}
