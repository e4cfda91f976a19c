package dev.oriel.memory;

import dev.oriel.Op;

/**
 * Sets {@code a[i] = op(a[i], b[i])} for the first {@code n} elements.
 *
 * <p>Each loop is written out for its type, on arrays at equal indexes: the form that the JIT
 * vectorises. It does not vectorise a loop over two segments, which might overlap. An unsigned
 * comparison is a signed one with the top bits flipped, which is what {@code flip} is for.
 */
@SuppressWarnings("NarrowingCompoundAssignment")
final class Kernels {
  private Kernels() {}

  static void combine(Op op, byte[] a, byte[] b, int n, int flip) {
    switch (op) {
      case MAX -> {
        for (int i = 0; i < n; i++) {
          a[i] = (byte) (Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip);
        }
      }
      case MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = (byte) (Math.min(a[i] ^ flip, b[i] ^ flip) ^ flip);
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
          a[i] = (byte) (truth(a[i]) & truth(b[i]));
        }
      }
      case LOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = (byte) (truth(a[i]) | truth(b[i]));
        }
      }
      case LXOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = (byte) (truth(a[i]) ^ truth(b[i]));
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void combine(Op op, short[] a, short[] b, int n, int flip) {
    switch (op) {
      case MAX -> {
        for (int i = 0; i < n; i++) {
          a[i] = (short) (Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip);
        }
      }
      case MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = (short) (Math.min(a[i] ^ flip, b[i] ^ flip) ^ flip);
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
          a[i] = (short) (truth(a[i]) & truth(b[i]));
        }
      }
      case LOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = (short) (truth(a[i]) | truth(b[i]));
        }
      }
      case LXOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = (short) (truth(a[i]) ^ truth(b[i]));
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void combine(Op op, int[] a, int[] b, int n, int flip) {
    switch (op) {
      case MAX -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip;
        }
      }
      case MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.min(a[i] ^ flip, b[i] ^ flip) ^ flip;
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
          a[i] = truth(a[i]) & truth(b[i]);
        }
      }
      case LOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = truth(a[i]) | truth(b[i]);
        }
      }
      case LXOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = truth(a[i]) ^ truth(b[i]);
        }
      }
      default -> throw Ops.unsupported(op);
    }
  }

  static void combine(Op op, long[] a, long[] b, int n, long flip) {
    switch (op) {
      case MAX -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip;
        }
      }
      case MIN -> {
        for (int i = 0; i < n; i++) {
          a[i] = Math.min(a[i] ^ flip, b[i] ^ flip) ^ flip;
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
          a[i] = truth(a[i]) & truth(b[i]);
        }
      }
      case LOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = truth(a[i]) | truth(b[i]);
        }
      }
      case LXOR -> {
        for (int i = 0; i < n; i++) {
          a[i] = truth(a[i]) ^ truth(b[i]);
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

  /** 1 for non-zero and 0 for zero, without a branch. */
  private static int truth(int value) {
    return (value | -value) >>> 31;
  }

  private static long truth(long value) {
    return (value | -value) >>> 63;
  }
}
