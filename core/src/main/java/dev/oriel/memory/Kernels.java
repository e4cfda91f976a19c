package dev.oriel.memory;

import dev.oriel.Op;

/**
 * Sets {@code a[i] = op(a[i], b[i])} for the first {@code n} elements.
 *
 * <p>Each loop is written out for its type, on arrays at equal indexes: the form that the JIT
 * vectorises. It does not vectorise a loop over two segments, which might overlap. Integers are
 * compared with the bits of {@code flip} inverted: the top one makes the order unsigned, and
 * inverting all reverses it, for MIN.
 */
@SuppressWarnings("NarrowingCompoundAssignment")
final class Kernels {
  private Kernels() {}

  static void combine(Op op, byte[] a, byte[] b, int n, int flip) {
    switch (op) {
      case MAX, MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = (byte) (Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip);
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a[i] *= b[i];
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void combine(Op op, short[] a, short[] b, int n, int flip) {
    switch (op) {
      case MAX, MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = (short) (Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip);
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a[i] *= b[i];
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void combine(Op op, int[] a, int[] b, int n, int flip) {
    switch (op) {
      case MAX, MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip;
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a[i] *= b[i];
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void combine(Op op, long[] a, long[] b, int n, long flip) {
    switch (op) {
      case MAX, MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip;
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a[i] *= b[i];
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void combine(Op op, float[] a, float[] b, int n) {
    switch (op) {
      case MAX -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.max(a[i], b[i]);
        }
      }
      case MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.min(a[i], b[i]);
        }
      }
      case SUM -> {
        for (int i = 0; i < n; i++) {
          a[i] += b[i];
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a[i] *= b[i];
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void multiplyComplex(float[] a, float[] b, int n) {
    for (int i = 0; i < n; i += 2) {
      float real = a[i] * b[i] - a[i + 1] * b[i + 1];
      a[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
      a[i] = real;
    }
  }

  static void combine(Op op, double[] a, double[] b, int n) {
    switch (op) {
      case MAX -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.max(a[i], b[i]);
        }
      }
      case MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.min(a[i], b[i]);
        }
      }
      case SUM -> {
        for (int i = 0; i < n; i++) {
          a[i] += b[i];
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a[i] *= b[i];
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void multiplyComplex(double[] a, double[] b, int n) {
    for (int i = 0; i < n; i += 2) {
      double real = a[i] * b[i] - a[i + 1] * b[i + 1];
      a[i + 1] = a[i] * b[i + 1] + a[i + 1] * b[i];
      a[i] = real;
    }
  }

  /**
   * The sum of integers, and the bitwise and logical ops, on {@code n} words that are packed with
   * numbers of {@code width} bytes. No number carries into the next, so one loop serves all widths.
   */
  static void combinePacked(Op op, long[] a, long[] b, int n, int width) {
    int top = Byte.SIZE * width - 1;
    long tops = Long.divideUnsigned(-1, (2L << top) - 1) << top;
    switch (op) {
      case SUM -> {
        for (int i = 0; i < n; i++) {
          a[i] = ((a[i] & ~tops) + (b[i] & ~tops)) ^ ((a[i] ^ b[i]) & tops);
        }
      }
      case BAND -> {
        for (int i = 0; i < n; i++) {
          a[i] &= b[i];
        }
      }
      case BOR -> {
        for (int i = 0; i < n; i++) {
          a[i] |= b[i];
        }
      }
      case BXOR -> {
        for (int i = 0; i < n; i++) {
          a[i] ^= b[i];
        }
      }
      case LAND -> {
        for (int i = 0; i < n; i++) {
          a[i] = (nonZero(a[i], tops) & nonZero(b[i], tops)) >>> top;
        }
      }
      case LOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = nonZero(a[i] | b[i], tops) >>> top;
        }
      }
      case LXOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = (nonZero(a[i], tops) ^ nonZero(b[i], tops)) >>> top;
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  /** Of the numbers' top bits, {@code tops}, returns those whose number is not zero. */
  private static long nonZero(long word, long tops) {
    // Adding all ones to a number's lower bits carries into its top bit unless they are zero.
    return (((word & ~tops) + ~tops) | word) & tops;
  }
}
