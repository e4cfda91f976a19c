package dev.oriel.it.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.oriel.Datatype;
import dev.oriel.Op;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.List;
import java.util.SplittableRandom;

/** A predefined type, and what each op does to one element of it, written apart from core. */
record Scalar(Datatype type, Family family, int width, boolean floating) {
  enum Family {
    SIGNED,
    UNSIGNED,
    REAL,
    COMPLEX,
    TRUTH,
    RAW,
    PAIR
  }

  static final List<Scalar> ALL =
      List.of(
          new Scalar(Datatype.INT8, Family.SIGNED, 1, false),
          new Scalar(Datatype.SHORT, Family.SIGNED, 2, false),
          new Scalar(Datatype.INT, Family.SIGNED, 4, false),
          new Scalar(Datatype.LONG, Family.SIGNED, 8, false),
          new Scalar(Datatype.UINT8, Family.UNSIGNED, 1, false),
          new Scalar(Datatype.UINT16, Family.UNSIGNED, 2, false),
          new Scalar(Datatype.UINT32, Family.UNSIGNED, 4, false),
          new Scalar(Datatype.UINT64, Family.UNSIGNED, 8, false),
          new Scalar(Datatype.FLOAT, Family.REAL, 4, true),
          new Scalar(Datatype.DOUBLE, Family.REAL, 8, true),
          new Scalar(Datatype.FLOAT_COMPLEX, Family.COMPLEX, 4, true),
          new Scalar(Datatype.DOUBLE_COMPLEX, Family.COMPLEX, 8, true),
          new Scalar(Datatype.BOOLEAN, Family.TRUTH, 1, false),
          new Scalar(Datatype.BYTE, Family.RAW, 1, false),
          new Scalar(Datatype.SHORT_INT, Family.PAIR, 2, false),
          new Scalar(Datatype.INT_INT, Family.PAIR, 4, false),
          new Scalar(Datatype.LONG_INT, Family.PAIR, 8, false),
          new Scalar(Datatype.FLOAT_INT, Family.PAIR, 4, true),
          new Scalar(Datatype.DOUBLE_INT, Family.PAIR, 8, true));

  boolean isInteger() {
    return family == Family.SIGNED || family == Family.UNSIGNED;
  }

  boolean allows(Op op) {
    return switch (op) {
      case MAX, MIN -> isInteger() || family == Family.REAL;
      case SUM, PROD -> isInteger() || family == Family.REAL || family == Family.COMPLEX;
      case LAND, LOR, LXOR -> isInteger() || family == Family.TRUTH;
      case BAND, BOR, BXOR -> isInteger() || family == Family.RAW;
      case MAXLOC, MINLOC -> family == Family.PAIR;
      case REPLACE, NO_OP -> true;
    };
  }

  boolean allowsCompareAndSwap() {
    return isInteger() || family == Family.TRUTH || family == Family.RAW;
  }

  /** Returns the offset of a pair's index, or of the imaginary part. */
  int second() {
    return Math.max(width, 4);
  }

  int extent() {
    return family == Family.PAIR || family == Family.COMPLEX ? 2 * second() : width;
  }

  /** Stores a value that is often an extreme, zero, or equal to another. Padding stays. */
  void randomize(MemorySegment element, SplittableRandom random) {
    long sign = 1L << (8 * width - 1);
    if (floating) {
      setReal(element, 0, random.nextInt(-6, 7) / 4.0);
    } else if (family == Family.TRUTH) {
      setBits(element, random.nextInt(2));
    } else {
      setBits(
          element,
          new long[] {0, 1, -1, sign, sign - 1, random.nextLong(), random.nextLong()}
              [random.nextInt(7)]);
    }
    if (family == Family.COMPLEX) {
      setReal(element, width, random.nextInt(-6, 7) / 4.0);
    } else if (family == Family.PAIR) {
      element.set(JAVA_INT_UNALIGNED, second(), random.nextInt(-3, 4));
    }
  }

  void apply(Op op, MemorySegment target, MemorySegment origin) {
    if (op == Op.NO_OP) {
      return;
    }
    if (op == Op.REPLACE) {
      copy(origin, target);
    } else if (family == Family.PAIR) {
      int order =
          floating
              ? Double.compare(real(origin, 0), real(target, 0))
              : integer(origin).compareTo(integer(target));
      boolean lowerIndex =
          origin.get(JAVA_INT_UNALIGNED, second()) < target.get(JAVA_INT_UNALIGNED, second());
      if (order == 0 ? lowerIndex : (order > 0) == (op == Op.MAXLOC)) {
        copy(origin, target);
      }
    } else if (family == Family.COMPLEX) {
      double a = real(target, 0);
      double b = real(target, width);
      double c = real(origin, 0);
      double d = real(origin, width);
      setReal(target, 0, op == Op.SUM ? a + c : a * c - b * d);
      setReal(target, width, op == Op.SUM ? b + d : a * d + b * c);
    } else if (floating) {
      setReal(target, 0, combine(op, real(target, 0), real(origin, 0)));
    } else {
      setBits(target, combine(op, integer(target), integer(origin)).longValue());
    }
  }

  /** Copies an element without its padding. */
  void copy(MemorySegment from, MemorySegment to) {
    MemorySegment.copy(from, 0, to, 0, family == Family.COMPLEX ? 2L * width : width);
    if (family == Family.PAIR) {
      MemorySegment.copy(from, second(), to, second(), 4);
    }
  }

  private static double combine(Op op, double a, double b) {
    return switch (op) {
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case SUM -> a + b;
      default -> a * b;
    };
  }

  private static BigInteger combine(Op op, BigInteger a, BigInteger b) {
    boolean p = a.signum() != 0;
    boolean q = b.signum() != 0;
    return switch (op) {
      case MAX -> a.max(b);
      case MIN -> a.min(b);
      case SUM -> a.add(b);
      case PROD -> a.multiply(b);
      case BAND -> a.and(b);
      case BOR -> a.or(b);
      case BXOR -> a.xor(b);
      case LAND -> BigInteger.valueOf(p && q ? 1 : 0);
      case LOR -> BigInteger.valueOf(p || q ? 1 : 0);
      default -> BigInteger.valueOf(p != q ? 1 : 0);
    };
  }

  private BigInteger integer(MemorySegment element) {
    BigInteger signed =
        BigInteger.valueOf(
            switch (width) {
              case 1 -> element.get(JAVA_BYTE, 0);
              case 2 -> element.get(JAVA_SHORT_UNALIGNED, 0);
              case 4 -> element.get(JAVA_INT_UNALIGNED, 0);
              default -> element.get(JAVA_LONG_UNALIGNED, 0);
            });
    return family == Family.UNSIGNED ? signed.mod(BigInteger.ONE.shiftLeft(8 * width)) : signed;
  }

  private void setBits(MemorySegment element, long bits) {
    switch (width) {
      case 1 -> element.set(JAVA_BYTE, 0, (byte) bits);
      case 2 -> element.set(JAVA_SHORT_UNALIGNED, 0, (short) bits);
      case 4 -> element.set(JAVA_INT_UNALIGNED, 0, (int) bits);
      default -> element.set(JAVA_LONG_UNALIGNED, 0, bits);
    }
  }

  private double real(MemorySegment element, int offset) {
    return width == 4
        ? element.get(JAVA_FLOAT_UNALIGNED, offset)
        : element.get(JAVA_DOUBLE_UNALIGNED, offset);
  }

  private void setReal(MemorySegment element, int offset, double value) {
    if (width == 4) {
      element.set(JAVA_FLOAT_UNALIGNED, offset, (float) value);
    } else {
      element.set(JAVA_DOUBLE_UNALIGNED, offset, value);
    }
  }
}
