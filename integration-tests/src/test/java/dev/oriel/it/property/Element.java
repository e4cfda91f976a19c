package dev.oriel.it.property;

import dev.oriel.Datatype;
import dev.oriel.Op;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.IntStream;

/** The model's predefined types and their arithmetic, on elements packed without padding. */
enum Element {
  BYTE(Datatype.BYTE, Family.RAW, 1),
  BOOLEAN(Datatype.BOOLEAN, Family.LOGICAL, 1),
  INT8(Datatype.INT8, Family.SIGNED, 1),
  SHORT(Datatype.SHORT, Family.SIGNED, 2),
  INT(Datatype.INT, Family.SIGNED, 4),
  LONG(Datatype.LONG, Family.SIGNED, 8),
  UINT8(Datatype.UINT8, Family.UNSIGNED, 1),
  UINT16(Datatype.UINT16, Family.UNSIGNED, 2),
  UINT32(Datatype.UINT32, Family.UNSIGNED, 4),
  UINT64(Datatype.UINT64, Family.UNSIGNED, 8),
  FLOAT(Datatype.FLOAT, Family.REAL, 4),
  DOUBLE(Datatype.DOUBLE, Family.REAL, 8),
  FLOAT_COMPLEX(Datatype.FLOAT_COMPLEX, Family.COMPLEX, 4),
  DOUBLE_COMPLEX(Datatype.DOUBLE_COMPLEX, Family.COMPLEX, 8),
  SHORT_INT(Datatype.SHORT_INT, Family.INTEGER_PAIR, 2),
  INT_INT(Datatype.INT_INT, Family.INTEGER_PAIR, 4),
  LONG_INT(Datatype.LONG_INT, Family.INTEGER_PAIR, 8),
  FLOAT_INT(Datatype.FLOAT_INT, Family.REAL_PAIR, 4),
  DOUBLE_INT(Datatype.DOUBLE_INT, Family.REAL_PAIR, 8);

  /** The types that have calls of their own, such as {@code putLong}. */
  static final List<Element> SCALARS = List.of(INT, LONG, DOUBLE);

  private enum Family {
    RAW,
    LOGICAL,
    SIGNED,
    UNSIGNED,
    REAL,
    COMPLEX,
    INTEGER_PAIR,
    REAL_PAIR
  }

  @SuppressWarnings("ImmutableEnumChecker") // A datatype is an immutable value.
  final Datatype type;

  final int size;
  final int extent;
  private final Family family;
  private final int width;

  Element(Datatype type, Family family, int width) {
    this.type = type;
    this.family = family;
    this.width = width;
    size = isPair() ? width + 4 : family == Family.COMPLEX ? 2 * width : width;
    extent = isPair() ? 2 * Math.max(width, 4) : size;
  }

  static ByteBuffer view(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }

  /** Returns where an element's n-th byte of data lies. */
  int offsetOf(int n) {
    return isPair() && n >= width ? extent / 2 + n - width : n;
  }

  boolean canCompareAndSwap() {
    return !isFloating() && !isPair();
  }

  /** Returns the ops that this type allows, but for REPLACE and NO_OP. */
  List<Op> ops() {
    return switch (family) {
      case RAW -> List.of(Op.BAND, Op.BOR, Op.BXOR);
      case LOGICAL -> List.of(Op.LAND, Op.LOR, Op.LXOR);
      case SIGNED, UNSIGNED ->
          List.of(
              Op.MAX, Op.MIN, Op.SUM, Op.PROD, Op.LAND, Op.LOR, Op.LXOR, Op.BAND, Op.BOR, Op.BXOR);
      case REAL -> List.of(Op.MAX, Op.MIN, Op.SUM, Op.PROD);
      case COMPLEX -> List.of(Op.SUM, Op.PROD);
      case INTEGER_PAIR, REAL_PAIR -> List.of(Op.MAXLOC, Op.MINLOC);
    };
  }

  /** Returns those whose result has the same bits in any order, which a zero's sign can spoil. */
  List<Op> commutingOps() {
    return family == Family.COMPLEX ? List.of(Op.SUM) : ops();
  }

  /** Returns random elements. Floating-point numbers are small, whole and not zero. */
  byte[] values(Dice dice, int count) {
    byte[] packed = dice.bytes(count * size);
    ByteBuffer values = view(packed);
    for (int at = 0; at < count * size; at += size) {
      if (isFloating()) {
        for (int i = 0; i < numbers(); i++) {
          setReal(values, at + i * width, dice.between(1, 4) * (dice.oneIn(2) ? 1 : -1));
        }
      } else if (family == Family.LOGICAL || dice.oneIn(3)) {
        setInteger(values, at, dice.between(0, 1));
      }
    }
    return packed;
  }

  /** Returns whether combining these with {@link #values} involves no rounding and no NaN. */
  boolean isExact(byte[] packed) {
    ByteBuffer values = view(packed);
    return !isFloating()
        || IntStream.range(0, packed.length / size * numbers())
            .mapToDouble(i -> real(values, i / numbers() * size + i % numbers() * width))
            .allMatch(x -> x == Math.rint(x) && Math.abs(x) < 1 << 20);
  }

  byte[] combine(Op op, byte[] target, byte[] source) {
    if (op == Op.REPLACE || op == Op.NO_OP) {
      return op == Op.REPLACE ? source : target;
    }
    byte[] combined = target.clone();
    ByteBuffer a = view(combined);
    ByteBuffer b = view(source);
    for (int at = 0; at < target.length; at += size) {
      switch (family) {
        case REAL -> setReal(a, at, combineReals(op, real(a, at), real(b, at)));
        case COMPLEX -> combineComplex(op, a, b, at);
        case INTEGER_PAIR, REAL_PAIR -> combinePairs(op, a, b, at);
        default -> setInteger(a, at, combineIntegers(op, integer(a, at), integer(b, at)));
      }
    }
    return combined;
  }

  private long combineIntegers(Op op, long a, long b) {
    boolean less = family == Family.UNSIGNED ? Long.compareUnsigned(a, b) < 0 : a < b;
    return switch (op) {
      case MAX -> less ? b : a;
      case MIN -> less ? a : b;
      case SUM -> a + b;
      case PROD -> a * b;
      case LAND -> a != 0 && b != 0 ? 1 : 0;
      case LOR -> a != 0 || b != 0 ? 1 : 0;
      case LXOR -> (a != 0) != (b != 0) ? 1 : 0;
      case BAND -> a & b;
      case BOR -> a | b;
      case BXOR -> a ^ b;
      default -> throw new IllegalArgumentException(op + " on " + this);
    };
  }

  private double combineReals(Op op, double a, double b) {
    return switch (op) {
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case SUM -> a + b;
      case PROD -> a * b;
      default -> throw new IllegalArgumentException(op + " on " + this);
    };
  }

  private void combineComplex(Op op, ByteBuffer a, ByteBuffer b, int at) {
    double p = real(a, at);
    double q = real(a, at + width);
    double r = real(b, at);
    double s = real(b, at + width);
    setReal(a, at, op == Op.SUM ? p + r : p * r - q * s);
    setReal(a, at + width, op == Op.SUM ? q + s : p * s + q * r);
  }

  private void combinePairs(Op op, ByteBuffer a, ByteBuffer b, int at) {
    int order =
        isFloating()
            ? Double.compare(real(b, at), real(a, at))
            : Long.compare(integer(b, at), integer(a, at));
    if (order == 0
        ? b.getInt(at + width) < a.getInt(at + width)
        : (order > 0) == (op == Op.MAXLOC)) {
      a.put(at, b, at, size);
    }
  }

  private boolean isPair() {
    return family == Family.INTEGER_PAIR || family == Family.REAL_PAIR;
  }

  private boolean isFloating() {
    return family == Family.REAL || family == Family.COMPLEX || family == Family.REAL_PAIR;
  }

  private int numbers() {
    return family == Family.COMPLEX ? 2 : 1;
  }

  /** Extends the sign, which keeps the order of unsigned numbers too. */
  private long integer(ByteBuffer bytes, int at) {
    return switch (width) {
      case 1 -> bytes.get(at);
      case 2 -> bytes.getShort(at);
      case 4 -> bytes.getInt(at);
      default -> bytes.getLong(at);
    };
  }

  private void setInteger(ByteBuffer bytes, int at, long value) {
    switch (width) {
      case 1 -> bytes.put(at, (byte) value);
      case 2 -> bytes.putShort(at, (short) value);
      case 4 -> bytes.putInt(at, (int) value);
      default -> bytes.putLong(at, value);
    }
  }

  private double real(ByteBuffer bytes, int at) {
    return width == 4 ? bytes.getFloat(at) : bytes.getDouble(at);
  }

  private void setReal(ByteBuffer bytes, int at, double value) {
    if (width == 4) {
      bytes.putFloat(at, (float) value);
    } else {
      bytes.putDouble(at, value);
    }
  }
}
