package dev.oriel.it.property;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.Operator;
import dev.oriel.UserOp;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/**
 * A type and an operator for collectives, and their model. The model holds an item in a long, whose
 * bytes lie in memory at {@code offsets}, the lowest first.
 *
 * @param valid makes an item of random bits
 */
record Item(
    Datatype type,
    List<Integer> offsets,
    Operator op,
    LongBinaryOperator model,
    LongUnaryOperator valid) {
  private static final List<Integer> EIGHT = List.of(0, 1, 2, 3, 4, 5, 6, 7);

  static final List<Item> ALL =
      List.of(
          new Item(Datatype.BYTE, List.of(0), Op.BXOR, (a, b) -> a ^ b, bits -> bits),
          new Item(Datatype.LONG, EIGHT, Op.SUM, Long::sum, bits -> bits),
          new Item(
              Datatype.INT,
              EIGHT.subList(0, 4),
              Op.MAX,
              (a, b) -> Math.max((int) a, (int) b),
              bits -> bits),
          // Whole numbers, so that any grouping gives the same sum.
          new Item(
              Datatype.DOUBLE,
              EIGHT,
              Op.SUM,
              (a, b) ->
                  Double.doubleToLongBits(Double.longBitsToDouble(a) + Double.longBitsToDouble(b)),
              bits -> Double.doubleToLongBits((int) bits)),
          new Item(
              Datatype.SHORT_INT,
              List.of(0, 1, 4, 5, 6, 7),
              Op.MAXLOC,
              Item::maxLoc,
              bits -> bits & 0x7FFF_FFFF_0003L),
          new Item(Datatype.INT.contiguous(2), EIGHT, affine(4), Item::compose, Item::odd),
          new Item(
              Datatype.INT.vector(2, 1, 2).resized(0, 16),
              List.of(0, 1, 2, 3, 8, 9, 10, 11),
              affine(8),
              Item::compose,
              Item::odd));

  /** Returns the bytes from one item to the next: the extent, or less if they are packed. */
  int stride(boolean packed) {
    return packed ? offsets.size() : (int) type.extent();
  }

  void put(MemorySegment memory, long index, long item, boolean packed) {
    long start = index * stride(packed);
    for (int i = 0; i < offsets.size(); i++) {
      memory.set(JAVA_BYTE, start + (packed ? i : offsets.get(i)), (byte) (item >> (8 * i)));
    }
  }

  private static long maxLoc(long a, long b) {
    return (short) a == (short) b ? Math.min(a, b) : (short) a > (short) b ? a : b;
  }

  /** An item is the map from x to {@code low * x + high}. To compose those does not commute. */
  private static long compose(long first, long second) {
    int factor = (int) second * (int) first;
    int term = (int) second * (int) (first >> 32) + (int) (second >> 32);
    return ((long) term << 32) | Integer.toUnsignedLong(factor);
  }

  /** An odd factor loses nothing of what came before it. */
  private static long odd(long bits) {
    return bits | 1;
  }

  private static UserOp affine(int termOffset) {
    return (left, right, type) -> {
      for (long at = 0; at < left.byteSize(); at += type.extent()) {
        int factor = right.get(JAVA_INT, at);
        int term =
            factor * left.get(JAVA_INT, at + termOffset) + right.get(JAVA_INT, at + termOffset);
        right.set(JAVA_INT, at, factor * left.get(JAVA_INT, at));
        right.set(JAVA_INT, at + termOffset, term);
      }
    };
  }

  @Override
  public String toString() {
    return type + " by " + (op instanceof Op ? op : "an own operator");
  }
}
