package dev.oriel;

import dev.oriel.layout.Element;
import dev.oriel.layout.Layout;
import dev.oriel.layout.Packing;
import dev.oriel.layout.TypeMap;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An ordered list of elements and their byte offsets: the shape of a buffer (D1).
 *
 * <p>Start from a predefined type and derive others; column 0 of a matrix with 100 rows of 8 is
 * {@code Datatype.DOUBLE.vector(100, 1, 8)}. Where MPI takes a count and a type, pass {@code
 * type.contiguous(count)}. Types are immutable values, and need no commit or free. Elements are in
 * the machine's byte order.
 */
public final class Datatype {
  /** A raw byte, which is not a number: for bitwise ops only. */
  public static final Datatype BYTE = of(Element.BYTE);

  /** A byte that is 0 or 1: for logical ops only. */
  public static final Datatype BOOLEAN = of(Element.BOOLEAN);

  /** A signed 8-bit integer: Java's {@code byte} as a number. */
  public static final Datatype INT8 = of(Element.INT8);

  /** A signed 16-bit integer. */
  public static final Datatype SHORT = of(Element.SHORT);

  /** A signed 32-bit integer. */
  public static final Datatype INT = of(Element.INT);

  /** A signed 64-bit integer. It also serves as MPI's AINT, OFFSET and COUNT. */
  public static final Datatype LONG = of(Element.LONG);

  /** An unsigned 8-bit integer. */
  public static final Datatype UINT8 = of(Element.UINT8);

  /** An unsigned 16-bit integer. */
  public static final Datatype UINT16 = of(Element.UINT16);

  /** An unsigned 32-bit integer. */
  public static final Datatype UINT32 = of(Element.UINT32);

  /** An unsigned 64-bit integer. */
  public static final Datatype UINT64 = of(Element.UINT64);

  /** Java's {@code char}: the same type as {@link #UINT16}. */
  public static final Datatype CHAR = UINT16;

  /** A 32-bit floating-point number. */
  public static final Datatype FLOAT = of(Element.FLOAT);

  /** A 64-bit floating-point number. */
  public static final Datatype DOUBLE = of(Element.DOUBLE);

  /** Two floats: the real part, then the imaginary. */
  public static final Datatype FLOAT_COMPLEX = of(Element.FLOAT_COMPLEX);

  /** Two doubles: the real part, then the imaginary. */
  public static final Datatype DOUBLE_COMPLEX = of(Element.DOUBLE_COMPLEX);

  /** A short value, and an int index at offset 4. Its extent is 8 (T2). */
  public static final Datatype SHORT_INT = of(Element.SHORT_INT);

  /** An int value and an int index: MPI's 2INT. */
  public static final Datatype INT_INT = of(Element.INT_INT);

  /** A long value and an int index. Its extent is 16. */
  public static final Datatype LONG_INT = of(Element.LONG_INT);

  /** A float value and an int index. */
  public static final Datatype FLOAT_INT = of(Element.FLOAT_INT);

  /** A double value and an int index. Its extent is 16. */
  public static final Datatype DOUBLE_INT = of(Element.DOUBLE_INT);

  /** How the elements of a multi-dimensional array lie in memory. */
  public enum Order {
    /** The last index varies fastest. */
    C,
    /** The first index varies fastest. */
    FORTRAN
  }

  /** Read by the runtime through a VarHandle, which keeps it out of the API. */
  private final TypeMap map;

  private Datatype(TypeMap map) {
    this.map = map;
  }

  private static Datatype of(Element element) {
    return new Datatype(TypeMap.of(element));
  }

  /** Returns {@code count} of this type, one extent apart. */
  public Datatype contiguous(long count) {
    checkCounts(count);
    return derive(() -> map.contiguous(count));
  }

  /** Returns {@code count} blocks of this type, whose starts lie {@code stride} extents apart. */
  public Datatype vector(long count, long blockLength, long stride) {
    checkCounts(count, blockLength);
    return derive(() -> map.contiguous(blockLength).repeat(count, inBytes(stride)));
  }

  /** As {@link #vector}, with the stride in bytes. */
  public Datatype hvector(long count, long blockLength, long strideBytes) {
    checkCounts(count, blockLength);
    return derive(() -> map.contiguous(blockLength).repeat(count, strideBytes).padded());
  }

  /** Returns blocks of this type, each with its own length and its own offset in extents. */
  public Datatype indexed(long[] blockLengths, long[] offsets) {
    checkBlocks(blockLengths, offsets);
    return derive(
        () ->
            TypeMap.blocks(
                blockLengths, Arrays.stream(offsets).map(this::inBytes).toArray(), _ -> map));
  }

  /** As {@link #indexed}, with the offsets in bytes. */
  public Datatype hindexed(long[] blockLengths, long[] offsetsBytes) {
    checkBlocks(blockLengths, offsetsBytes);
    return derive(() -> TypeMap.blocks(blockLengths, offsetsBytes, _ -> map).padded());
  }

  /** As {@link #indexed}, with one length for all the blocks. */
  public Datatype indexedBlock(long blockLength, long[] offsets) {
    return indexed(repeated(blockLength, offsets), offsets);
  }

  /** As {@link #indexedBlock}, with the offsets in bytes. */
  public Datatype hindexedBlock(long blockLength, long[] offsetsBytes) {
    return hindexed(repeated(blockLength, offsetsBytes), offsetsBytes);
  }

  /** Returns blocks that each have their own length, offset in bytes, and type. */
  public static Datatype struct(long[] blockLengths, long[] offsetsBytes, Datatype... types) {
    checkBlocks(blockLengths, offsetsBytes);
    if (types == null
        || types.length != blockLengths.length
        || Arrays.asList(types).contains(null)) {
      throw new RmaException(
          ErrorClass.TYPE,
          "struct needs a type for each of its " + blockLengths.length + " blocks");
    }
    return derive(() -> TypeMap.blocks(blockLengths, offsetsBytes, i -> types[i].map).padded());
  }

  /**
   * Returns a box within a multi-dimensional array of this type. Its extent is the whole array's.
   *
   * @param sizes the array's length in each dimension
   * @param subsizes the box's length in each dimension
   * @param starts the box's first index in each dimension
   */
  public Datatype subarray(long[] sizes, long[] subsizes, long[] starts, Order order) {
    checkBlocks(sizes, starts);
    checkBlocks(subsizes, starts);
    if (order == null || sizes.length == 0) {
      throw new RmaException(ErrorClass.ARG, "subarray needs an order and at least one dimension");
    }
    for (int d = 0; d < sizes.length; d++) {
      if (starts[d] < 0 || starts[d] > sizes[d] - subsizes[d]) {
        throw new RmaException(
            ErrorClass.ARG,
            "%d elements from index %d do not fit dimension %d, whose length is %d"
                .formatted(subsizes[d], starts[d], d, sizes[d]));
      }
    }
    return derive(() -> map.subarray(sizes, subsizes, starts, order == Order.C));
  }

  /** Returns the same elements with another lower bound and extent, both in bytes (D2). */
  public Datatype resized(long lowerBound, long extent) {
    return derive(() -> map.resized(lowerBound, extent));
  }

  /** Returns the bytes of data, without gaps. */
  public long size() {
    return map.layout().size();
  }

  /** Returns the offset in bytes at which the extent begins. */
  public long lowerBound() {
    return map.lowerBound();
  }

  /** Returns the distance in bytes between consecutive items of this type. */
  public long extent() {
    return map.extent();
  }

  /** Returns the offset of the lowest byte of data. */
  public long trueLowerBound() {
    return map.layout().low();
  }

  /** Returns the distance from the lowest byte of data to one past the highest. */
  public long trueExtent() {
    return map.layout().high() - map.layout().low();
  }

  /** Returns whether some byte is known to be listed twice, so that it cannot be written (D6). */
  public boolean overlaps() {
    return map.layout().overlaps();
  }

  /** Copies the bytes that this type lists in {@code source} to the start of {@code packed}. */
  public void pack(MemorySegment source, MemorySegment packed) {
    checkBuffer(source, map.layout(), "source", false);
    checkBuffer(packed, Layout.block(size()), "packed buffer", true);
    Packing.pack(source, 0, map.layout(), 0, packed, 0, size());
  }

  /** Copies {@code packed}, up to {@link #size} bytes, to the places that this type lists. */
  public void unpack(MemorySegment packed, MemorySegment destination) {
    checkBuffer(packed, Layout.EMPTY, "packed buffer", false);
    checkBuffer(destination, map.layout(), "destination", true);
    Packing.unpack(packed, 0, destination, 0, map.layout(), 0, Math.min(size(), packed.byteSize()));
  }

  private static void checkBuffer(
      MemorySegment buffer, Layout layout, String role, boolean written) {
    String fault = Packing.fault(buffer, layout, written);
    if (fault != null) {
      throw new RmaException(ErrorClass.BUFFER, "the " + role + " " + fault);
    }
  }

  private long inBytes(long extents) {
    return Math.multiplyExact(extents, map.extent());
  }

  private static Datatype derive(Supplier<TypeMap> constructor) {
    try {
      return new Datatype(constructor.get());
    } catch (ArithmeticException e) {
      throw new RmaException(ErrorClass.TYPE, "the datatype's size or bounds exceed 64 bits", e);
    } catch (IllegalArgumentException e) {
      throw new RmaException(ErrorClass.TYPE, "the datatype " + e.getMessage(), e);
    }
  }

  private static long[] repeated(long blockLength, long @Nullable [] offsets) {
    checkCounts(blockLength);
    long[] lengths = new long[offsets == null ? 0 : offsets.length];
    Arrays.fill(lengths, blockLength);
    return lengths;
  }

  private static void checkBlocks(long @Nullable [] lengths, long @Nullable [] offsets) {
    if (lengths == null || offsets == null) {
      throw new RmaException(ErrorClass.ARG, "a datatype's list of lengths or offsets is null");
    }
    if (lengths.length != offsets.length) {
      throw new RmaException(
          ErrorClass.ARG,
          "a datatype has %d lengths but %d offsets".formatted(lengths.length, offsets.length));
    }
    checkCounts(lengths);
  }

  private static void checkCounts(long... counts) {
    for (long count : counts) {
      if (count < 0) {
        throw new RmaException(ErrorClass.COUNT, "a datatype's count is negative: " + count);
      }
    }
  }

  /** Returns a predefined type's name, or a summary of a derived one. */
  @Override
  public String toString() {
    return map.toString();
  }
}
