package dev.oriel.memory;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.layout.Element.Family;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * Combines {@code n} elements of an array into native memory, where they lie.
 *
 * <p>Each loop is written out for its type, from an array to a direct buffer: a form that the JIT
 * vectorises, since the two cannot overlap. Integers are compared with the bits of {@code flip}
 * inverted: the top one makes the order unsigned, and inverting all reverses it, for MIN.
 */
final class Kernels {
  private Kernels() {}

  /** Takes a buffer and an array of the type that {@link Scratch#of} chooses. */
  @SuppressWarnings("IfChainToSwitch") // A switch on types takes milliseconds to link.
  static void combine(Element element, Op op, Buffer to, int at, Object b, int from, int n) {
    long flip = element.family() == Family.UNSIGNED ? -1L << (8 * element.width() - 1) : 0;
    flip = op == Op.MIN ? ~flip : flip;
    boolean complexProduct = element.family() == Family.COMPLEX && op == Op.PROD;
    if (to instanceof DoubleBuffer a) {
      if (complexProduct) {
        multiplyComplex(a, at, (double[]) b, from, n);
      } else {
        combine(op, a, at, (double[]) b, from, n);
      }
    } else if (to instanceof FloatBuffer a) {
      if (complexProduct) {
        multiplyComplex(a, at, (float[]) b, from, n);
      } else {
        combine(op, a, at, (float[]) b, from, n);
      }
    } else if (to instanceof LongBuffer a) {
      if (isPacked(op)) {
        combinePacked(op, a, at, (long[]) b, from, n, element.width());
      } else {
        combine(op, a, at, (long[]) b, from, n, flip);
      }
    } else if (to instanceof IntBuffer a) {
      combine(op, a, at, (int[]) b, from, n, (int) flip);
    } else if (to instanceof ShortBuffer a) {
      combine(op, a, at, (short[]) b, from, n, (int) flip);
    } else {
      combine(op, (ByteBuffer) to, at, (byte[]) b, from, n, (int) flip);
    }
  }

  /** Returns whether integers of any width go through this op eight bytes at a time. */
  static boolean isPacked(Op op) {
    return op != Op.MAX && op != Op.MIN && op != Op.PROD;
  }

  private static void combine(Op op, ByteBuffer a, int at, byte[] b, int from, int n, int flip) {
    switch (op) {
      case MAX, MIN -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, (byte) (Math.max(a.get(at + i) ^ flip, b[from + i] ^ flip) ^ flip));
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, (byte) (a.get(at + i) * b[from + i]));
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  private static void combine(Op op, ShortBuffer a, int at, short[] b, int from, int n, int flip) {
    switch (op) {
      case MAX, MIN -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, (short) (Math.max(a.get(at + i) ^ flip, b[from + i] ^ flip) ^ flip));
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, (short) (a.get(at + i) * b[from + i]));
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  private static void combine(Op op, IntBuffer a, int at, int[] b, int from, int n, int flip) {
    switch (op) {
      case MAX, MIN -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, Math.max(a.get(at + i) ^ flip, b[from + i] ^ flip) ^ flip);
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) * b[from + i]);
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  private static void combine(Op op, LongBuffer a, int at, long[] b, int from, int n, long flip) {
    switch (op) {
      case MAX, MIN -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, Math.max(a.get(at + i) ^ flip, b[from + i] ^ flip) ^ flip);
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) * b[from + i]);
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  private static void combine(Op op, FloatBuffer a, int at, float[] b, int from, int n) {
    switch (op) {
      case MAX -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, Math.max(a.get(at + i), b[from + i]));
        }
      }
      case MIN -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, Math.min(a.get(at + i), b[from + i]));
        }
      }
      case SUM -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) + b[from + i]);
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) * b[from + i]);
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  private static void multiplyComplex(FloatBuffer a, int at, float[] b, int from, int n) {
    for (int i = 0; i < n; i += 2) {
      float real = a.get(at + i) * b[from + i] - a.get(at + i + 1) * b[from + i + 1];
      a.put(at + i + 1, a.get(at + i) * b[from + i + 1] + a.get(at + i + 1) * b[from + i]);
      a.put(at + i, real);
    }
  }

  private static void combine(Op op, DoubleBuffer a, int at, double[] b, int from, int n) {
    switch (op) {
      case MAX -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, Math.max(a.get(at + i), b[from + i]));
        }
      }
      case MIN -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, Math.min(a.get(at + i), b[from + i]));
        }
      }
      case SUM -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) + b[from + i]);
        }
      }
      case PROD -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) * b[from + i]);
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  private static void multiplyComplex(DoubleBuffer a, int at, double[] b, int from, int n) {
    for (int i = 0; i < n; i += 2) {
      double real = a.get(at + i) * b[from + i] - a.get(at + i + 1) * b[from + i + 1];
      a.put(at + i + 1, a.get(at + i) * b[from + i + 1] + a.get(at + i + 1) * b[from + i]);
      a.put(at + i, real);
    }
  }

  /**
   * The sum of integers, and the bitwise and logical ops, on {@code n} words that are packed with
   * numbers of {@code width} bytes. No number carries into the next, so one loop serves all widths.
   */
  private static void combinePacked(
      Op op, LongBuffer a, int at, long[] b, int from, int n, int width) {
    int top = Byte.SIZE * width - 1;
    long tops = Long.divideUnsigned(-1, (2L << top) - 1) << top;
    switch (op) {
      case SUM -> {
        for (int i = 0; i < n; i++) {
          a.put(
              at + i,
              ((a.get(at + i) & ~tops) + (b[from + i] & ~tops))
                  ^ ((a.get(at + i) ^ b[from + i]) & tops));
        }
      }
      case BAND -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) & b[from + i]);
        }
      }
      case BOR -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) | b[from + i]);
        }
      }
      case BXOR -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, a.get(at + i) ^ b[from + i]);
        }
      }
      case LAND -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, (nonZero(a.get(at + i), tops) & nonZero(b[from + i], tops)) >>> top);
        }
      }
      case LOR -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, nonZero(a.get(at + i) | b[from + i], tops) >>> top);
        }
      }
      case LXOR -> {
        for (int i = 0; i < n; i++) {
          a.put(at + i, (nonZero(a.get(at + i), tops) ^ nonZero(b[from + i], tops)) >>> top);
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
