package dev.oriel.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.oriel.Op;
import dev.oriel.layout.Element;
import dev.oriel.layout.Element.Family;
import java.lang.foreign.MemorySegment;

/** Which ops suit which types, and the ops on single numbers, carried as sign-extended bits. */
public final class Ops {
  private Ops() {}

  public static boolean allows(Op op, Element element) {
    Family family = element.family();
    boolean integer = family == Family.SIGNED || family == Family.UNSIGNED;

    return switch (op) {
      case MAX, MIN -> integer || family == Family.REAL;
      case SUM, PROD -> integer || family == Family.REAL || family == Family.COMPLEX;
      case LAND, LOR, LXOR -> integer || family == Family.LOGICAL;
      case BAND, BOR, BXOR -> integer || family == Family.RAW;
      case MAXLOC, MINLOC -> family == Family.PAIR;
      case REPLACE, NO_OP -> true;
    };
  }

  public static boolean allowsCompareAndSwap(Element element) {
    return element.isScalar() && element.family() != Family.REAL;
  }

  public static long load(MemorySegment memory, long offset, int width) {
    return switch (width) {
      case Long.BYTES -> memory.get(JAVA_LONG_UNALIGNED, offset);
      case Integer.BYTES -> memory.get(JAVA_INT_UNALIGNED, offset);
      case Short.BYTES -> memory.get(JAVA_SHORT_UNALIGNED, offset);
      default -> memory.get(JAVA_BYTE, offset);
    };
  }

  public static void store(MemorySegment memory, long offset, int width, long bits) {
    switch (width) {
      case Long.BYTES -> memory.set(JAVA_LONG_UNALIGNED, offset, bits);
      case Integer.BYTES -> memory.set(JAVA_INT_UNALIGNED, offset, (int) bits);
      case Short.BYTES -> memory.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
      default -> memory.set(JAVA_BYTE, offset, (byte) bits);
    }
  }

  /** Returns {@code op(a, b)} for a scalar element. */
  static long combine(Element element, Op op, long a, long b) {
    if (element.family() == Family.REAL && op != Op.REPLACE) {
      return combineReals(element, op, a, b);
    }
    // Sign extension keeps the unsigned order of narrower numbers.
    long flip = element.family() == Family.UNSIGNED ? Long.MIN_VALUE : 0;
    return switch (op) {
      case REPLACE -> b;
      case SUM -> a + b;
      case MAX -> Math.max(a ^ flip, b ^ flip) ^ flip;
      case MIN -> Math.min(a ^ flip, b ^ flip) ^ flip;
      case PROD -> a * b;
      case LAND -> a != 0 && b != 0 ? 1 : 0;
      case LOR -> a != 0 || b != 0 ? 1 : 0;
      case LXOR -> (a != 0) != (b != 0) ? 1 : 0;
      case BAND -> a & b;
      case BOR -> a | b;
      case BXOR -> a ^ b;
      default -> throw unsupported(op);
    };
  }

  /** A double holds enough bits that rounding its result to a float equals float arithmetic. */
  private static long combineReals(Element element, Op op, long a, long b) {
    double x = real(a, element.width());
    double y = real(b, element.width());
    double result =
        switch (op) {
          case MAX -> Math.max(x, y);
          case MIN -> Math.min(x, y);
          case SUM -> x + y;
          case PROD -> x * y;
          default -> throw unsupported(op);
        };
    return element == Element.FLOAT
        ? Float.floatToRawIntBits((float) result)
        : Double.doubleToRawLongBits(result);
  }

  static double real(long bits, int width) {
    return width == Float.BYTES ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
  }

  static IllegalArgumentException unsupported(Op op) {
    return new IllegalArgumentException(op + " does not combine this type");
  }
}
